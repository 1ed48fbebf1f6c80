"""Using the very pipeline that a log measured. For a command, see `commands.pipeline_command`."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from mt_eval_harness import _components
from mt_eval_harness._fingerprint import layer_fingerprint
from mt_eval_harness._pipeline import Pipeline
from mt_eval_harness._registry import Registry
from mt_eval_harness._replan import checked_files, pipeline_resources, setting_of
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import fingerprint_holds, is_intact
from mt_eval_harness.text import nfc

__all__ = ["Translator", "dictionary_terms", "resource_files"]

Log = Mapping[str, Any]


def resource_files(log: Log, **changes: Any) -> dict[str, Path | None]:
    """The pipeline's files by role, checked against their hashes; None for what has only a name.

    `changes` are RunConfig fields, for files that moved. No component is built.
    """
    return checked_files(log, setting_of(log, changes, Registry()))


def dictionary_terms(log: Log, **changes: Any) -> tuple[Term, ...]:
    """The dictionary as the pipeline saw it: without the rows that leaked."""
    setting = setting_of(log, changes, Registry())
    if "dictionary" not in checked_files(log, setting):
        return ()
    return setting.supplies.dictionary("", may_see_references=False)


class Translator:
    """The log's pipeline, as an async context manager. Any difference from it raises InputError.

    `confirm` is asked before Python code that the log names is run, and before an endpoint that
    it names is used. What the caller gives in `changes` needs no confirming. Translators with
    one `shared` dict have one budget, as the runs of a command do.
    """

    def __init__(
        self,
        log: Log,
        confirm: Callable[[str], bool],
        shared: dict[str, Any] | None = None,
        **changes: Any,
    ) -> None:
        self._log, self._name = log, log.get("log_path", "The log")
        if log.get("cannot_rebuild") and not (
            changes.get("method") and not log["config"].get("hypotheses")
        ):
            raise InputError(f"{self._name} cannot be rebuilt. {log['cannot_rebuild']}")
        if log["status"] != "complete":
            raise InputError(f"{self._name} is of a partial run. Finish it, and give the new log.")
        if not (is_intact(log) and fingerprint_holds(log)):
            raise InputError(f"{self._name} was changed after it was written. Give the original.")
        registry = Registry()
        checked_files(log, setting_of(log, changes, registry))
        self._setting = setting = setting_of(log, changes, registry)
        setting.shared = {} if shared is None else shared
        config = setting.config
        for spec in [*([] if changes.get("method") else [config.method or ""]), *config.stages]:
            if ":" in spec:
                self._ask(confirm, f"runs the Python code {spec}")
        method = _components.find(registry, "methods", config.method or "")
        self._pipeline = Pipeline(setting, method)
        self._confirm_endpoints(confirm, changes.get("options", {}))
        self._ids = itertools.count()
        self._slots = asyncio.Semaphore(config.concurrency)
        self._stack = contextlib.AsyncExitStack()

    def _ask(self, confirm: Callable[[str], bool], what: str) -> None:
        if not confirm(f"{self._name} {what}."):
            raise InputError(f"{self._name} {what}. If you trust that, give --trust.")

    def _confirm_endpoints(self, confirm: Callable[[str], bool], own: Mapping[str, Any]) -> None:
        """Text among a sending component's options may name its server, or the key to send."""
        files = {resource["path"] for resource in self._log["resources"]}
        for layer in self._log["pipeline"]:
            name, chosen = layer["name"], []
            places = self.sends_to.get(name) or ()
            for key, value in self._log["config"]["options"].get(name, {}).items():
                if isinstance(value, str) and value not in files and key not in own.get(name, {}):
                    is_address = "://" in value or any(value in place for place in places)
                    if is_address or (places and key in layer["outside_fingerprint"]):
                        chosen.append(f"{key}={value}")
            if chosen:
                self._ask(confirm, f"has {name} send text with {', '.join(chosen)}")

    @property
    def sends_to(self) -> dict[str, list[str] | None]:
        """Where each component sends text; None for one that does not say."""
        return self._setting.destinations

    @property
    def resources(self) -> list[dict[str, Any]]:
        """What the pipeline uses, under the stricter of its terms then and now."""
        now = {resource["role"]: resource for resource in self._setting.resources.records()}
        return [
            then
            | (
                {"sharing": "local-only"}
                if now.get(then["role"], then)["sharing"] == "local-only"
                else {}
            )
            for then in pipeline_resources(self._log)
        ]

    @property
    def warnings(self) -> list[str]:
        """Those that the run itself did not have."""
        known = {warning["message"] for warning in self._log["warnings"]}
        return [w["message"] for w in self._setting.warnings if w["message"] not in known]

    @property
    def stopped(self) -> str | None:
        """Why the method can go no further. A new Translator may."""
        return self._pipeline.stopped

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(self._pipeline.opened())
            self._check_same(await self._pipeline.records())
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def _check_same(self, records: list[dict[str, Any]]) -> None:
        log, target = self._log, self._setting.target
        measured = log["fingerprint"]["components"]
        found = [("the model", log["model"], self._pipeline.model)]
        if target:
            found.append(
                (
                    "the language's conventions",
                    measured["spelling"]["rules"],
                    target.spelling.signature,
                )
            )
        for then, now in zip(measured["pipeline"], map(layer_fingerprint, records), strict=True):
            found += [
                (f"the {key} of {then['name']}", then.get(key), now.get(key)) for key in then | now
            ]
        for what, was, value in found:
            if was != value:
                raise InputError(
                    f"This is not the pipeline that {self._name} measured: {what} was {was}, and "
                    f"is now {value}. Restore it, or run again and give the new log."
                )
        if extra := {r["role"] for r in self._setting.resources.records()} - {
            r["role"] for r in self.resources
        }:
            raise InputError(f"The run in {self._name} used no {min(extra)} file. Leave it out.")

    async def translate(self, sources: Sequence[str]) -> list[dict[str, Any]]:
        """`predicted`, `error`, `usage` and `metadata` for each source, in order."""
        config = self._setting.config
        texts = [(nfc(source) if config.normalize else source).strip() for source in sources]
        entries = [{"id": next(self._ids), "source": text} for text in texts]
        filled = [entry for entry in entries if entry["source"]]
        batches = [
            filled[n : n + config.batch_size] for n in range(0, len(filled), config.batch_size)
        ]
        done = {
            r["id"]: r for batch in await asyncio.gather(*map(self._batch, batches)) for r in batch
        }
        blank: dict[str, Any] = {"predicted": "", "error": None, "metadata": {}}
        return [
            {key: done.get(entry["id"], blank)[key] for key in blank}
            | {"usage": self._pipeline.release(entry["id"])}
            for entry in entries
        ]

    async def _batch(self, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
        async with self._slots:
            return await self._pipeline.translate(entries)
