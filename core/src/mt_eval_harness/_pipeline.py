"""A method inside its stages."""

import contextlib
import inspect
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness import _components, _typed
from mt_eval_harness._guard import USAGE, Guard, MeteredGuard, Result, add_usage, amount
from mt_eval_harness._messages import describe
from mt_eval_harness._registry import Component, singular
from mt_eval_harness._setting import Setting
from mt_eval_harness.errors import InputError, StopRun, Unavailable
from mt_eval_harness.files import relative

_OWN_TOTALS = ("requests", "replayed", "spent_usd")


@attrs.define
class _Layer:
    component: Component
    guard: Guard
    fingerprint: Any = None


class _Recorder:
    """Stands in for the method in a dry run."""

    def __init__(self) -> None:
        self.batches: list[list[dict[str, Any]]] = []

    async def translate(self, entries: list[dict[str, Any]], config: object) -> list[Result]:
        self.batches.append(entries)
        return [{"id": entry["id"], "error": "dry run"} for entry in entries]


class Pipeline:
    """Built and checked at once; `opened` then does the slow part, such as training."""

    def __init__(
        self, setting: Setting, method: Component, stages: Iterable[Component] = ()
    ) -> None:
        self._setting = setting
        self.stopped: str | None = None
        """Why the run must end early."""
        self._base = MeteredGuard(method.name, self._built(method), setting, self.stop)
        self._layers = [_Layer(method, self._base)]
        for stage in stages:
            if stage.name in self.names:
                raise InputError(
                    f"{stage.name} is in the pipeline twice. Give it once; see its options."
                )
            built = self._built(stage, self._layers[-1].guard)
            self._layers.append(_Layer(stage, Guard(stage.name, built, setting, self.stop)))

    def _built(self, component: Component, inner: Guard | None = None) -> Any:
        try:
            built = self._setting.build(component, inner)
        except Unavailable as reason:
            raise InputError(f"{component.name} cannot run: {reason}") from reason
        if not callable(getattr(built, "translate", None)):
            raise InputError(
                f"{component.name} needs `async def translate(self, entries, config)`."
            )
        self._setting.destinations[component.name] = _components.destinations(built)
        self._setting.check_sharing()
        return built

    @property
    def names(self) -> list[str]:
        return [layer.component.name for layer in self._layers]

    @property
    def parts(self) -> list[Any]:
        """The method and each stage, as they were built."""
        return [layer.guard.wrapped for layer in self._layers]

    @property
    def gates(self) -> list[str]:
        stages = self._layers[1:]
        return [
            s.component.name for s in stages if getattr(s.guard.wrapped, "scores_before", False)
        ]

    @property
    def model(self) -> str | None:
        own = getattr(self._base.wrapped, "model", None)
        return own if isinstance(own, str) else self._setting.config.model

    def stop(self, reason: str) -> None:
        sentence = reason if reason.endswith((".", ")")) else f"{reason}."
        self.stopped = self.stopped or self._setting.secrets.scrub(_typed.plain(sentence))

    @contextlib.asynccontextmanager
    async def opened(self, layers: Sequence[_Layer] = ()) -> AsyncIterator[None]:
        """Enter each layer that is an async context manager, and take its fingerprint."""
        async with contextlib.AsyncExitStack() as stack:
            for layer in layers or self._layers:
                built, name = layer.guard.wrapped, layer.component.name
                try:
                    if hasattr(built, "__aenter__"):
                        await built.__aenter__()
                        stack.push_async_callback(self._close, layer)
                    layer.fingerprint = await self._ask(built, "fingerprint")
                except (InputError, StopRun):
                    raise
                except (Exception, SystemExit) as error:
                    problem = self._setting.secrets.scrub(describe(error))
                    raise InputError(f"{name} could not start: {problem}") from error
            yield

    async def _close(self, layer: _Layer) -> None:
        try:
            await layer.guard.wrapped.__aexit__(None, None, None)
        except (
            Exception,
            SystemExit,
        ) as error:  # the translations are made, and must not be lost to this
            self._setting.warn("close", f"{layer.component.name} did not close: {describe(error)}")

    async def _ask(self, built: Any, name: str) -> Any:
        """An optional attribute, or the result of an optional method, as JSON can hold it."""
        value = getattr(built, name, None)
        value = value() if callable(value) else value
        value = await value if inspect.isawaitable(value) else value
        return self._setting.secrets.scrub(_typed.plain(value, relative))

    async def translate(self, entries: Sequence[Mapping[str, Any]]) -> list[Result]:
        results = await self._layers[-1].guard.translate(entries, self._setting.blind_config)
        for result in results:
            if not result["error"] and not result["predicted"].strip():
                # A stage that forgets to pass an error on does not make the entry a success.
                result["error"] = self._base.last_error.get(str(result["id"]))
        return results

    async def preview(self, batches: Sequence[Sequence[Mapping[str, Any]]]) -> dict[str, Any]:
        """What the method says it would do with these batches, once the stages have hinted them."""
        method, config = self._base.wrapped, self._setting.blind_config
        if not hasattr(method, "preview"):
            return {}
        self._base.wrapped = recorder = _Recorder()
        # A stage that may send text by itself takes no part in a dry run.
        quiet = [self._layers[0]]
        quiet += takewhile(
            lambda layer: self._setting.destinations[layer.component.name] == [], self._layers[1:]
        )
        try:
            async with self.opened(quiet):
                for batch in batches:
                    await quiet[-1].guard.translate(batch, config)
        finally:
            self._base.wrapped = method
        preview: dict[str, Any] = _typed.plain(method.preview(recorder.batches, config))
        return preview

    def usage(self, id_: object) -> dict[str, Any]:
        """What all attempts at that entry used."""
        return self._base.usage.get(str(id_), {})

    def release(self, id_: object) -> dict[str, Any]:
        """The same, and then forget the entry: a server sees no end of them."""
        self._base.last_error.pop(str(id_), None)
        return self._base.usage.pop(str(id_), {})

    async def records(self) -> list[dict[str, Any]]:
        """The log's `pipeline`, innermost first."""
        records = []
        for layer in self._layers:
            component = layer.component
            options = self._setting.options[component.name]
            fields = _typed.fields(options and type(options))
            try:
                details = await self._ask(layer.guard.wrapped, "run_details")
            except (Exception, SystemExit) as error:
                details = {"error": self._setting.secrets.scrub(describe(error))}
            records.append(
                {
                    "kind": singular(component.kind),
                    "name": component.name,
                    "distribution": component.distribution,
                    "version": component.version,
                    "options": self._setting.secrets.scrub(_typed.plain(options or {}, relative)),
                    "outside_fingerprint": [f.name for f in fields if _is_outside(f, options)],
                    "sends_to": self._setting.secrets.scrub(
                        self._setting.destinations[component.name]
                    ),
                    "fingerprint": layer.fingerprint,
                    "details": details if isinstance(details, dict) else {},
                }
            )
        return records

    def totals(self, details: Mapping[str, Any]) -> dict[str, Any]:
        """The log's `totals`. The base method's `details` know best what was really sent."""
        used = add_usage(list(self._base.usage.values()))
        totals = {"requests": self._base.calls, **dict.fromkeys(USAGE, 0), "cost_usd": None} | used
        totals |= {"spent_usd": totals["cost_usd"], "replayed": 0}
        return totals | {key: amount(details[key]) for key in _OWN_TOTALS if key in details}


def _is_outside(field: "attrs.Attribute[Any]", options: Any) -> bool:
    """A file enters the fingerprint as a resource, by its content and not its path."""
    values = _typed.leaves(getattr(options, field.name), "").values()
    only_files = bool(values) and all(isinstance(value, Path) for value in values)
    return only_files or not field.metadata.get("fingerprint", True)
