"""Using the very pipeline that a log measured. For a command, see `commands.pipeline_command`."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from mt_eval_harness import _components, _trust
from mt_eval_harness._differences import NotMeasured, allowed_differences
from mt_eval_harness._pipeline import Pipeline
from mt_eval_harness._registry import Component, Registry
from mt_eval_harness._replan import checked_files, setting_of, unstated_options
from mt_eval_harness._replay import replay
from mt_eval_harness._setting import Setting
from mt_eval_harness._stored_config import pipeline_resources, relocated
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
    """The log's pipeline, as an async context manager.

    Another file, option or model raises InputError. A newer version of a component is accepted,
    and `warnings` then says so, and whether it still translates a few of the log's entries alike.

    `confirm` is asked before code or a program that the log names is run, and before an endpoint
    that it names is used. What the caller gives in `changes` needs no confirming. Translators with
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
        self._confirm = confirm
        self._check_log(changes.get("method"))
        registry = Registry()
        setting = setting_of(log, changes, registry)
        checked_files(log, setting)
        components = self._find(setting, is_own_method=bool(changes.get("method")))
        own = changes.get("options", {})
        options = {}
        for layer, component in zip(log["pipeline"], components, strict=True):
            given = setting.config.options.get(component.name, {})
            options[component.name] = unstated_options(log, layer, component) | dict(given)
        from_log = {
            name: {key: value for key, value in values.items() if key not in own.get(name, {})}
            for name, values in options.items()
        }
        for component in components:
            if not own.get(component.name):
                self._check_takes(component, options[component.name])
            self._ask(_trust.programs(component, from_log[component.name]))
        self._setting = setting_of(log, {**changes, "options": options}, registry)
        self._setting.shared = {} if shared is None else shared
        self._pipeline = Pipeline(self._setting, components[0], components[1:])
        files = {relocated(log, resource["path"]) for resource in log["resources"]}
        for layer in log["pipeline"]:
            places = self.sends_to.get(layer["name"]) or ()
            self._ask(_trust.endpoints(layer, from_log[layer["name"]], places, files))
        self._differs: bool | None = None
        self._ids = itertools.count()
        self._slots = asyncio.Semaphore(self._setting.config.concurrency)
        self._stack = contextlib.AsyncExitStack()

    def _check_log(self, method: str | None) -> None:
        log = self._log
        if reason := log.get("cannot_rebuild"):
            if log["config"].get("hypotheses") or log.get("imported"):
                raise InputError(f"{self._name} cannot be rebuilt. {reason}")
            if not method:
                raise InputError(
                    f"{self._name} does not say where its method is. {reason} Give its class with "
                    f"--method FILE.py:{log['pipeline'][0]['name']}"
                )
        if log["status"] != "complete":
            raise InputError(f"{self._name} is of a partial run. Finish it, and give the new log.")
        if not (is_intact(log) and fingerprint_holds(log)):
            raise InputError(f"{self._name} was changed after it was written. Give the original.")

    def _find(self, setting: Setting, is_own_method: bool) -> list[Component]:
        """The method and the stages, which must have the names that the log gives them."""
        method, stages = setting.config.method or "", setting.config.stages
        named = stages if is_own_method else [method, *stages]
        self._ask(f"runs the Python code {spec}" for spec in named if ":" in spec)
        was = [layer["name"] for layer in self._log["pipeline"]]
        object_class = was[0] if self._log.get("cannot_rebuild") else ""
        found = [_components.find(setting.registry, "methods", method, object_class)]
        found += [_components.find(setting.registry, "stages", spec) for spec in stages]
        now = [component.name for component in found]
        if was != now:
            raise self._refusal(NotMeasured("it", " + ".join(was), " + ".join(now)))
        return found

    def _check_takes(self, component: Component, options: Mapping[str, Any]) -> None:
        try:
            _components.resolve_options(component, options)
        except InputError as error:
            raise InputError(
                f"The installed {component.name} does not take the options in {self._name}: "
                f"{error} Install the version that was measured, or run again and give the new log."
            ) from None

    def _ask(self, statements: Iterable[str]) -> None:
        for what in statements:
            if not self._confirm(f"{self._name} {what}."):
                raise InputError(f"{self._name} {what}. If you trust that, give --trust.")

    def _refusal(self, reason: NotMeasured) -> InputError:
        return InputError(f"This is not the pipeline that {self._name} measured: {reason}")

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
    def differs(self) -> bool | None:
        """Whether the entries replayed on entering differ from the log's; None if none was."""
        return self._differs

    @property
    def stopped(self) -> str | None:
        """Why the method can go no further. A new Translator may."""
        return self._pipeline.stopped

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(self._pipeline.opened())
            await self._check_same()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def _check_same(self) -> None:
        log, pipeline, setting = self._log, self._pipeline, self._setting
        try:
            notes = allowed_differences(log, await pipeline.records(), pipeline, setting)
        except NotMeasured as reason:
            raise self._refusal(reason) from None
        if log.get("cannot_rebuild"):
            notes.append(
                f"{pipeline.names[0]} was made afresh from its class, without any arguments that "
                "the run's object was given."
            )
        if notes:
            self._differs, outcome = await replay(log, pipeline, setting)
            setting.warn("rebuilt", " ".join([*notes, outcome]))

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
