"""One run, from its config to its log."""

import asyncio
import re
import secrets
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mt_eval_harness import __version__, _components, _typed
from mt_eval_harness._fingerprint import fingerprint
from mt_eval_harness._guard import Result, failure
from mt_eval_harness._hypotheses import Hypotheses
from mt_eval_harness._messages import choices
from mt_eval_harness._pipeline import Pipeline
from mt_eval_harness._registry import Component, Registry
from mt_eval_harness._resources import Resource
from mt_eval_harness._scoring.scorer import Scorer
from mt_eval_harness._selection import select
from mt_eval_harness._setting import Setting
from mt_eval_harness._stored_config import corpus_record, stored_config
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, make_private_folder, relative
from mt_eval_harness.logs import FORMAT, write_log

INTERRUPTED = "The run was interrupted."


class Run:
    """Making one checks all of its input. No work is done before `execute`."""

    def __init__(
        self,
        config: RunConfig,
        method: object = None,
        registry: Registry | None = None,
        shared: dict[str, Any] | None = None,
    ) -> None:
        registry = registry or Registry()
        self.config = config
        self.selection = select(config, registry)
        self.setting = Setting(config, self.selection.corpus, registry, shared)
        for problem in registry.problems:
            self.setting.warn("plugin", problem)
        for warning in self.selection.warnings:
            self.setting.warn(*warning)
        self._given_as_object = method is not None
        stages = (_components.find(registry, "stages", spec) for spec in config.stages)
        self.pipeline = Pipeline(self.setting, self._method(method), stages)
        self.scorer = Scorer(self.setting)
        if unused := sorted(
            config.options.keys() - {*self.pipeline.names, *registry.names("metrics")}
        ):
            raise InputError(
                f"Options were given for '{unused[0]}', which is not part of this run. Add it with "
                f"--method or --with, or drop them. {choices(unused[0], self.pipeline.names)}"
            )
        self._check_resources_are_used()
        self.results: dict[str, Result] = {}
        self.workers: list[asyncio.Task[None]] = []

    def _check_resources_are_used(self) -> None:
        used = {resource["role"] for resource in self.setting.resources.records()}
        for role in ("fst", "dictionary", "train"):
            if (spec := getattr(self.config, role)) is None or role in used:
                continue
            if not Path(spec).expanduser().exists() and spec not in self.setting.registry.names(
                "corpora"
            ):
                raise InputError(f"--{role}: there is no file {spec}. Check the path.")
            self.setting.warn("unused", f"Nothing in this run uses --{role} {Path(spec).name}.")

    def _method(self, method: object) -> Component:
        config, registry = self.config, self.setting.registry
        if sum(given is not None for given in (method, config.method, config.hypotheses)) > 1:
            raise InputError("Give one method, or --hypotheses, not both.")
        if method is not None:
            return _components.adopt(registry, "methods", method)
        if config.hypotheses is not None:
            path = Path(config.hypotheses).expanduser()
            outputs = Hypotheses(path, self.selection.in_file, config)
            for note in outputs.notes:
                self.setting.warn("reading", note)
            ordered = [outputs.outputs.get(str(entry.id)) for entry in self.selection.in_file]
            resource = Resource(
                role="hypotheses",
                name=path.name,
                path=relative(path),
                hash=hash_value(ordered),
                license=outputs.terms.license,
                sharing=outputs.terms.sharing,
            )
            self.setting.resources.add(resource, "hypotheses")
            return Component("methods", "hypotheses", outputs, "mt-eval-core", __version__)
        if config.method is not None:
            return _components.find(registry, "methods", config.method)
        return registry.default("methods")

    @property
    def condition(self) -> str:
        method, *stages = self.pipeline.names
        if self.config.hypotheses:
            method = Path(self.config.hypotheses).name
        return self.config.condition or "+".join([method, *stages])

    def batches(self) -> list[list[dict[str, Any]]]:
        entries = [{"id": e.id, "source": e.source} for e in self.selection.chosen.values()]
        size = self.config.batch_size
        return [entries[start : start + size] for start in range(0, len(entries), size)]

    async def execute(self, progress: Callable[[int], None] = lambda done: None) -> dict[str, Any]:
        """Translate, score, and write the log. If cancelled, write a partial one and re-raise."""
        created = datetime.now(UTC)
        cancelled = None
        async with self.pipeline.opened():
            make_private_folder(Path(self.config.output_dir).expanduser())
            batches = iter(self.batches())
            workers = range(min(self.config.concurrency, len(self.selection.chosen)))
            self.workers = [asyncio.create_task(self._work(batches, progress)) for _ in workers]
            try:
                await asyncio.wait(self.workers)
            except asyncio.CancelledError as error:
                cancelled = error
                self.interrupt()
                await asyncio.wait(self.workers, timeout=2)
            for worker in self.workers:
                if worker.done() and not worker.cancelled():
                    worker.result()
        log = await self._log(created)
        slug = re.sub(r"[^\w+]+", "-", self.condition, flags=re.ASCII).strip("-")[:40]
        name = f"{created:%Y%m%d-%H%M%S}_{slug}_{log['run_id'][-6:]}.json"
        path = write_log(log, Path(self.config.output_dir).expanduser() / name)
        if cancelled:
            raise cancelled
        return log | {"log_path": str(path)}

    def interrupt(self) -> None:
        self.pipeline.stop(INTERRUPTED)
        for worker in self.workers:
            worker.cancel()

    async def _work(
        self, batches: Iterator[list[dict[str, Any]]], progress: Callable[[int], None]
    ) -> None:
        try:
            for batch in batches:
                if self.pipeline.stopped:
                    return
                results = await self.pipeline.translate(batch)
                self.results.update((str(result["id"]), result) for result in results)
                progress(len(self.results))
                await asyncio.sleep(0)  # lets a cancellation in, if the method never waits
        except KeyboardInterrupt:
            self.interrupt()

    async def _log(self, created: datetime) -> dict[str, Any]:
        corpus, stopped = self.selection.corpus, self.pipeline.stopped
        entries = []
        for index, entry in self.selection.chosen.items():
            head = {"id": entry.id, "index": index, "source": entry.source}
            result = self.results.get(str(entry.id)) or failure(head, f"not translated: {stopped}")
            entries.append(
                head
                | {"references": list(entry.references)}
                | result
                | {"usage": self.pipeline.usage(entry.id), "extra": _typed.plain(entry.extra)}
            )
        if stopped:
            self.setting.warn(
                "partial", f"{stopped} What was not translated counts as errors in these scores."
            )
        pipeline = await self.pipeline.records()
        scored = self.scorer.score(entries, self.pipeline.gates)
        log = {
            "format": FORMAT,
            "run_id": f"{created:%Y%m%d-%H%M%S}-{secrets.token_hex(6)}",
            "created": created.isoformat(timespec="seconds"),
            "status": "partial" if stopped else "complete",
            "condition": self.condition,
            "model": self.pipeline.model,
            "corpus": corpus_record(corpus),
            "config": stored_config(self.setting),
            "pipeline": pipeline,
            "resources": self.setting.resources.records(),
            "cannot_rebuild": self._cannot_rebuild(pipeline[0]),
            "fingerprint": None,
            **scored,
            "warnings": self.setting.warnings,
            "totals": self.pipeline.totals(pipeline[0]["details"]),
            "entries": entries,
        }
        return log | {"fingerprint": fingerprint(log)}

    def _cannot_rebuild(self, method: dict[str, Any]) -> str | None:
        if self.config.hypotheses:
            return "The outputs were made elsewhere, so there is no method to run again."
        if self._given_as_object:
            return f"The method {method['name']} was passed to execute_run as a Python object."
        return None
