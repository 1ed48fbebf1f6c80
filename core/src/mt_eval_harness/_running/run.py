"""One run, from its config to its log."""

import asyncio
import contextlib
import re
import secrets
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._corpora.selection import select
from mt_eval_harness._log.convert import to_dict
from mt_eval_harness._log.journal import Journal
from mt_eval_harness._log.model import CorpusRecord, Facts, Layer, RunLog
from mt_eval_harness._log.store import fingerprint, write_log
from mt_eval_harness._pipeline.guard import INTERRUPTED, Tally
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.layers import layers_of, of_all_folds, totals_of
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._pipeline.training import OWN_ROLE, Folds
from mt_eval_harness._running.batches import side_by_side
from mt_eval_harness._running.given import check_options_are_used, components_of
from mt_eval_harness._running.progress import Batch, Fold, Progress, resume
from mt_eval_harness._scoring.build_log import build_log, stored_config
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, LogNotWritten, StopRun
from mt_eval_harness.files import hash_value, make_private_folder
from mt_eval_harness.sharing import make_folder_for, strictest

_SECONDS_TO_CLOSE = 2


class Run:
    """Making one checks all of its input. No work is done before `execute`."""

    def __init__(
        self,
        session: Session,
        config: RunConfig,
        scoring_thread: Executor,
        method: object = None,
        stand_in: object = None,
    ) -> None:
        self.selection = selection = select(config, session.registry)
        self.config = (
            config if selection.corpus.normalize else attrs.evolve(config, normalize=False)
        )
        self.session, self.scoring_thread, self._object = session, scoring_thread, method
        wanted = [fold for fold in selection.folds if not fold.isdisjoint(selection.chosen)]
        self.folds: list[Fold] = [*wanted] or [None]
        folds = Folds(selection.corpus, len(selection.folds), wanted[0]) if wanted else None
        self.inputs = inputs = Inputs(session, self.config, selection.corpus, folds)
        for problem in session.registry.problems:
            inputs.warnings.add("plugin", problem)
        for code, message in selection.warnings:
            inputs.warnings.add(code, message)
        self.pipeline = Pipeline(inputs, components_of(inputs, config, method, selection), stand_in)
        self.meter = self.pipeline.meter
        # What a metric opens, such as a database, may work only in the thread that opened it.
        self.metrics = scoring_thread.submit(MetricSet, inputs).result()
        check_options_are_used(inputs, self.pipeline.names)
        self.progress = Progress(inputs, selection, self.meter, _next_step(config, method))
        self.amend: Callable[[Facts], Facts] | None = None
        """For a run that only repeats an earlier one, and so has that run's facts."""
        self._finished_folds: list[tuple[str | None, list[Layer]]] = []
        self._step: asyncio.Future[Any] | None = None
        """The translating, and then the scoring."""
        self._has_begun = False
        self._created = datetime.now(UTC)

    @property
    def condition(self) -> str:
        method, *stages = self.pipeline.names
        if self.config.hypotheses:
            method = Path(self.config.hypotheses).name
        return self.config.condition or "+".join([method, *stages])

    async def execute(self, report: Callable[[int], None], may_resume: bool) -> dict[str, Any]:
        """Translate, score, and write the log. If cancelled, write a partial one and re-raise."""
        steps = asyncio.create_task(self._steps(report, may_resume))
        try:
            return await asyncio.shield(steps)
        except asyncio.CancelledError:
            if self._step is None or isinstance(self._step, asyncio.Task):  # not yet scoring
                self.interrupt()
            await asyncio.gather(steps, return_exceptions=True)
            raise

    def interrupt(self) -> None:
        """From any thread. It ends the translating, or else gives up the scoring."""
        self.meter.stop(INTERRUPTED)
        if (step := self._step) and not step.done():
            loop = step.get_loop()
            loop.call_soon_threadsafe(step.cancel)
            loop.call_soon_threadsafe(lambda: loop.call_later(_SECONDS_TO_CLOSE, step.cancel))

    async def _steps(self, report: Callable[[int], None], may_resume: bool) -> dict[str, Any]:
        self._created = datetime.now(UTC)
        if self.progress.batches() or not self.amend:
            self._step = asyncio.create_task(self._translate(report, may_resume))
            await asyncio.wait([self._step])
            if not self._step.cancelled():
                self._step.result()
            if not self._has_begun:
                raise StopRun(self.meter.stopped or INTERRUPTED)
        if self.inputs.folds and OWN_ROLE not in self.inputs.ledger.by_role:
            self.inputs.warnings.add(
                "unused", "Nothing in this run asks for training text, so --folds trains nothing."
            )
        log = await self._score()
        written = await asyncio.to_thread(self._write, log)
        if log.status != "partial":
            self.progress.discard()
        return written

    async def _translate(self, report: Callable[[int], None], may_resume: bool) -> None:
        first, *later = self.folds
        await self._translate_fold(first, report, may_resume)
        components = [part.component for part in self.pipeline.parts]
        for fold in later:
            if self.inputs.folds and self.progress.batches(fold) and not self.meter.stopped:
                try:
                    self.inputs.folds.hold_out(fold or ())
                    self.pipeline = Pipeline(self.inputs, components, earlier=self.pipeline)
                    await self._translate_fold(fold, report, may_resume)
                except (InputError, StopRun) as error:  # what is translated must not be lost
                    self.meter.stop(f"A later fold could not start: {error}")

    async def _translate_fold(
        self, fold: Fold, report: Callable[[int], None], may_resume: bool
    ) -> None:
        pipeline, progress, meter = self.pipeline, self.progress, self.meter

        async def work(batch: Batch) -> None:
            results = await pipeline.translate(batch, tally := Tally({str(e["id"]) for e in batch}))
            if not pipeline.has_changed():
                progress.add(results, tally, pipeline.files())
                report(len(progress.results))

        if meter.stopped:
            return
        async with pipeline.opened():
            if meter.stopped:
                return
            if self.inputs.folds:
                self.inputs.folds.check_learners()
            if not self._has_begun:
                await self._begin(may_resume)
            report(len(progress.results))
            with contextlib.suppress(asyncio.CancelledError):  # the pipeline is still to be closed
                batches = progress.batches(fold)
                await side_by_side(batches, work, self.config.concurrency, lambda: meter.stopped)
        await pipeline.ask_for_details()
        self._finished_folds.append((pipeline.model, layers_of(pipeline, self.session)))

    async def _begin(self, may_resume: bool) -> None:
        """Once the pipeline is open, since only then is its fingerprint known."""
        ledger = self.inputs.ledger
        terms = strictest([ledger.sharing, *(resource.sharing for resource in ledger.resources)])
        make_folder_for(terms, self.session.path(self.config.output_dir))
        if not self.config.hypotheses:  # or else they are in a file already
            folder = self.session.folder / self.session.path(self.config.cache_dir)
            journal = Journal(folder, self._journal_key())
            if may_resume:
                await resume(journal, self.progress, self.pipeline, self.inputs, self.folds[0])
            if not journal.problem:
                journal.remove_earlier()
            self.progress.keep_in(journal)
        self._has_begun = True

    def _journal_key(self) -> str:
        corpus, chosen, facts = self.selection.corpus, self.selection.chosen, self.facts()
        # The journal itself names the files, since some are opened only on the way.
        facts = attrs.evolve(facts, pipeline=[attrs.evolve(p, files={}) for p in facts.pipeline])
        known = fingerprint(facts, list(chosen), self.metrics.spelling.signature)
        # A method also sees the ids, and the locales as they were given, such as es-MX.
        seen = [entry.id for entry in chosen.values()], corpus.source_locale, corpus.target_locale
        # No fingerprint covers an object's arguments, so only its label tells two of them apart.
        return hash_value([known.hash, seen, None if self._object is None else self.condition])[:32]

    def facts(self) -> Facts:
        cannot_rebuild = None
        if self.config.hypotheses:
            cannot_rebuild = "The outputs were made elsewhere, so there is no method to run again."
        elif self._object is not None:
            name = self.pipeline.names[0]
            cannot_rebuild = f"The method {name} was passed to execute_run as a Python object."
        folds = self._finished_folds or [
            (self.pipeline.model, layers_of(self.pipeline, self.session))
        ]
        layers = list(map(of_all_folds, zip(*(own for _, own in folds), strict=True)))
        options = {part.name: part.options for part in self.pipeline.parts} | self.metrics.options
        options |= self.inputs.borrowed
        return Facts(
            run_id=f"{self._created:%Y%m%d-%H%M%S}-{secrets.token_hex(6)}",
            created=self._created.isoformat(timespec="seconds"),
            status="partial" if self.meter.stopped else "complete",
            condition=self.condition,
            model=folds[0][0],
            corpus=CorpusRecord.of(self.selection.corpus),
            config=stored_config(self.config, options, self.session),
            pipeline=layers,
            resources=self.inputs.ledger.resources,
            cannot_rebuild=cannot_rebuild,
            totals=totals_of(self.meter, layers[0]),
        )

    async def _score(self) -> RunLog:
        facts, entries = self.facts(), self.progress.finish()
        facts = facts.without(facts.pipeline[0].ignored)
        facts = self.amend(facts) if self.amend else facts
        baselines = [stage.name for stage in self.pipeline.parts[1:] if stage.traits.scores_before]
        self._step = scoring = asyncio.get_running_loop().run_in_executor(
            self.scoring_thread, build_log, facts, entries, self.metrics, baselines
        )
        if facts.status == "complete" and self.meter.stopped:  # as the scoring was handed over
            scoring.cancel()
        await asyncio.wait([scoring])
        if scoring.cancelled():
            raise StopRun(f"The scoring was interrupted. {self.progress.save()}".strip())
        return scoring.result()

    def _write(self, log: RunLog) -> dict[str, Any]:
        about = log.config.corpus_name or log.corpus.id, log.condition, Path(log.model or "").name
        slugs = (re.sub(r"[^\w+]+", "-", own, flags=re.ASCII).strip("-")[:40] for own in about)
        name = "_".join([log.run_id[:15], *filter(None, slugs), f"{log.run_id[-6:]}.json"])
        data, folder = to_dict(log), self.session.path(self.config.output_dir)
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


def _next_step(config: RunConfig, method: object) -> str:
    if method is not None:
        return "the same call with resume=True"
    return "the same command" + ("" if config.cache else " without --no-cache")
