"""One run, from its config to its log."""

import asyncio
import re
import secrets
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import attrs

from mt_eval_harness._corpora.selection import select
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.pipeline import Pipeline
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.build_log import build_log, stored_config
from mt_eval_harness._jobs.running.given import check_options_are_used, choose_method
from mt_eval_harness._jobs.running.progress import Progress
from mt_eval_harness._jobs.running.rounds import Rounds
from mt_eval_harness._jobs.running.workers import Workers
from mt_eval_harness._log.convert import to_dict
from mt_eval_harness._log.fingerprint import fingerprint
from mt_eval_harness._log.journal import Journal
from mt_eval_harness._log.model import CorpusRecord, Facts, LogEntry, RunLog
from mt_eval_harness._log.store import write_log
from mt_eval_harness._plugins import loading
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, LogNotWritten, StopRun
from mt_eval_harness.files import hash_value, make_private_folder
from mt_eval_harness.sharing import make_folder_for, strictest

T = TypeVar("T")


class Run:
    """Making one checks all of its input. No work is done before `execute`."""

    def __init__(
        self,
        session: Session,
        config: RunConfig,
        scoring_thread: Executor,
        method: object = None,
        dry_run: bool = False,
    ) -> None:
        self.selection = select(config, session.registry)
        if not self.selection.corpus.normalize:
            config = attrs.evolve(config, normalize=False)
        self.config, self._session, self._object = config, session, method
        self.builder = Builder.start(session, config, self.selection.corpus)
        for problem in session.registry.problems:
            self.builder.warnings.add("plugin", problem)
        for code, message in self.selection.warnings:
            self.builder.warnings.add(code, message)
        stages = (
            loading.find(session.registry, "stages", spec, folder=session.folder)
            for spec in config.stages
        )
        base = choose_method(config, method, self.selection, self.builder)
        self.rounds = Rounds(self.builder, self.selection)
        self.pipeline = Pipeline(self.builder, base, stages, dry_run)
        # What a metric opens, such as a database, may work only in the thread that opened it.
        self._scoring_thread = scoring_thread
        self.metrics = self.in_scoring_thread(MetricSet, self.builder)
        check_options_are_used(self.builder, self.pipeline.names)
        self.progress = Progress(self.builder, self.pipeline, self.selection)
        self._workers = Workers(self.pipeline, self.progress, self.rounds, config.concurrency)
        self._scoring: asyncio.Future[RunLog] | None = None
        self._created = datetime.now(UTC)
        self._finished: RunLog | None = None

    def in_scoring_thread(self, function: Callable[..., T], *arguments: Any) -> T:
        return self._scoring_thread.submit(function, *arguments).result()

    def twin(self, dry_run: bool = False) -> "Run":
        """Another of the same config, since a pipeline is opened only once."""
        return Run(self._session, self.config, self._scoring_thread, dry_run=dry_run)

    def reuse(self, log: RunLog) -> None:
        """Take the outputs of an earlier run of the same pipeline. Those that failed are left."""
        self.progress.reuse(log)
        self._finished = None if self.progress.batches() else log

    @property
    def condition(self) -> str:
        method, *stages = self.pipeline.names
        if self.config.hypotheses:
            method = Path(self.config.hypotheses).name
        return self.config.condition or "+".join([method, *stages])

    async def execute(self, report: Callable[[int], None], resume: bool) -> dict[str, Any]:
        """Translate, score, and write the log. If cancelled, write a partial one and re-raise."""
        steps = asyncio.create_task(self._steps(report, resume))
        try:
            return await asyncio.shield(steps)
        except asyncio.CancelledError:
            if self._scoring is None:
                self._workers.interrupt()
            await asyncio.gather(steps, return_exceptions=True)
            raise

    def interrupt(self) -> None:
        """From any thread. It ends the translating, or else gives up the scoring."""
        if self._scoring is None:
            self._workers.interrupt()
        elif not self._scoring.done():
            self._scoring.get_loop().call_soon_threadsafe(self._scoring.cancel)

    async def _steps(self, report: Callable[[int], None], resume: bool) -> dict[str, Any]:
        self._created = datetime.now(UTC)
        if self._finished is None:
            await self._workers.translate(lambda: self._begin(resume), report)
        self.rounds.warn_if_unused()
        facts, entries = self.facts(), self.progress.finish()
        facts = facts.without(facts.pipeline[0].ignored)
        if self._finished:
            facts = _as_made_before(facts, self._finished)
        self._scoring = asyncio.get_running_loop().run_in_executor(
            self._scoring_thread, self._score, facts, entries
        )
        if facts.status == "complete" and self.pipeline.stopped:  # as the scoring was handed over
            self._scoring.cancel()
        await asyncio.wait([self._scoring])
        if self._scoring.cancelled():
            raise StopRun(f"The scoring was interrupted. {self.progress.save()}".strip())
        log = await asyncio.to_thread(self._write, self._scoring.result())
        if log["status"] != "partial":
            self.progress.discard()
        return log

    async def _begin(self, resume: bool) -> None:
        """Once the pipeline is open, since only then is its fingerprint known."""
        ledger = self.builder.resources.ledger
        terms = strictest([ledger.sharing, *(resource.sharing for resource in ledger.resources)])
        make_folder_for(terms, self._session.path(self.config.output_dir))
        if self.config.hypotheses:  # they are in a file already
            return
        corpus, chosen = self.selection.corpus, self.selection.chosen
        facts = self.facts()
        # The journal itself names the files, since some are opened only on the way.
        facts = attrs.evolve(facts, pipeline=[attrs.evolve(p, files={}) for p in facts.pipeline])
        known = fingerprint(facts, list(chosen), self.metrics.spelling.signature)
        # A method also sees the ids, and the locales as they were given, such as es-MX.
        seen = [entry.id for entry in chosen.values()], corpus.source_locale, corpus.target_locale
        # No fingerprint covers an object's arguments, so only its label tells two of them apart.
        label = None if self._object is None else self.condition
        folder = self._session.folder / self._session.path(self.config.cache_dir)
        journal = Journal(folder, hash_value([known.hash, seen, label])[:32])
        if self._object is not None:
            next_step = "the same call with resume=True"
        else:
            next_step = "the same command" + ("" if self.config.cache else " without --no-cache")
        await self.progress.keep_in(journal, resume, next_step, self.rounds.folds[0])

    def facts(self) -> Facts:
        cannot_rebuild = None
        if self.config.hypotheses:
            cannot_rebuild = "The outputs were made elsewhere, so there is no method to run again."
        elif self._object is not None:
            name = self.pipeline.names[0]
            cannot_rebuild = f"The method {name} was passed to execute_run as a Python object."
        return Facts(
            run_id=f"{self._created:%Y%m%d-%H%M%S}-{secrets.token_hex(6)}",
            created=self._created.isoformat(timespec="seconds"),
            status="partial" if self.pipeline.stopped else "complete",
            condition=self.condition,
            model=self.pipeline.model,
            corpus=CorpusRecord.of(self.selection.corpus),
            config=stored_config(self.config, self.builder),
            pipeline=self.pipeline.layers(),
            resources=self.builder.resources.ledger.resources,
            cannot_rebuild=cannot_rebuild,
            totals=self.pipeline.totals(),
        )

    def _score(self, facts: Facts, entries: list[LogEntry]) -> RunLog:
        baselines = self.pipeline.stages_with_baseline
        return build_log(facts, entries, self.builder, self.metrics, baselines)

    def _write(self, log: RunLog) -> dict[str, Any]:
        slug = re.sub(r"[^\w+]+", "-", log.condition, flags=re.ASCII).strip("-")[:40]
        name = f"{self._created:%Y%m%d-%H%M%S}_{slug}_{log.run_id[-6:]}.json"
        data, folder = to_dict(log), self._session.path(self.config.output_dir)
        try:
            make_private_folder(folder)
            return write_log(data, folder / name)
        except InputError as error:
            raise LogNotWritten(f"{error} {self._rescue(data, name)}", data) from None

    def _rescue(self, log: dict[str, Any], name: str) -> str:
        """Where the outputs are. With no journal either, the log is tried on another disk."""
        if self.config.hypotheses:
            return f"The outputs are still in {self.config.hypotheses}."
        if where := self.progress.save():
            return where
        try:
            path = write_log(log, Path(tempfile.mkdtemp(prefix="mt-eval-")) / name)["log_path"]
        except (OSError, InputError):
            return "The outputs could not be kept anywhere else either."
        return f"The log, with the outputs, is in {path} instead. Move it to a lasting place."


def _as_made_before(facts: Facts, log: RunLog) -> Facts:
    """Under its old label it is the same run, scored again. Under another, it cost nothing more."""
    facts = facts.without(log.pipeline[0].ignored)
    facts = attrs.evolve(facts, model=log.model, pipeline=log.pipeline, totals=log.totals)
    if facts.labels == log.labels:
        return attrs.evolve(facts, run_id=log.run_id, created=log.created)
    return attrs.evolve(facts, totals=attrs.evolve(log.totals, requests=0, spent_usd=0))
