"""A method inside its stages."""

import contextlib
import inspect
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness import _components, _typed
from mt_eval_harness._guard import USAGE, Guard, MeteredGuard, Result, add_usage
from mt_eval_harness._messages import describe
from mt_eval_harness._registry import Component, singular
from mt_eval_harness._setting import Setting
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import relative


@attrs.define
class _Layer:
    component: Component
    guard: Guard
    fingerprint: Any = None


class Pipeline:
    """Built and checked at once; `opened` then does the slow part, such as training."""

    def __init__(self, setting: Setting, method: Component) -> None:
        self._setting = setting
        self.stopped: str | None = None
        """Why the run must end early."""
        self._base = MeteredGuard(method.name, self._built(method), setting, self.stop)
        self._layers = [_Layer(method, self._base)]
        for spec in setting.config.stages:
            stage = _components.find(setting.registry, "stages", spec)
            built = self._built(stage, self._layers[-1].guard)
            self._layers.append(_Layer(stage, Guard(stage.name, built, setting, self.stop)))

    def _built(self, component: Component, inner: Guard | None = None) -> Any:
        built = self._setting.build(component, inner)
        if not callable(getattr(built, "translate", None)):
            raise InputError(
                f"{component.name} needs `async def translate(self, entries, config)`."
            )
        return built

    @property
    def names(self) -> list[str]:
        return [layer.component.name for layer in self._layers]

    @property
    def model(self) -> str | None:
        own = getattr(self._base.wrapped, "model", None)
        return own if isinstance(own, str) else self._setting.config.model

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or self._setting.secrets.scrub(reason)

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Enter each layer that is an async context manager, and take its fingerprint."""
        async with contextlib.AsyncExitStack() as stack:
            for layer in self._layers:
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
        except Exception as error:  # the translations are made, and must not be lost to this
            self._setting.warn("close", f"{layer.component.name} did not close: {describe(error)}")

    async def _ask(self, built: Any, name: str) -> Any:
        """An optional attribute, or the result of an optional method, as JSON can hold it."""
        value = getattr(built, name, None)
        value = value() if callable(value) else value
        value = await value if inspect.isawaitable(value) else value
        return self._setting.secrets.scrub(_typed.plain(value, relative))

    async def translate(self, entries: Sequence[Mapping[str, Any]]) -> list[Result]:
        return await self._layers[-1].guard.translate(entries, self._setting.blind_config)

    def usage(self, id_: object) -> dict[str, Any]:
        """What all attempts at that entry used."""
        return self._base.usage.get(str(id_), {})

    async def records(self) -> list[dict[str, Any]]:
        """The log's `pipeline`, innermost first."""
        records = []
        for layer in self._layers:
            component = layer.component
            options = self._setting.options[component.name]
            fields = _typed.fields(options and type(options))
            try:
                details = await self._ask(layer.guard.wrapped, "run_details")
            except Exception as error:
                details = {"error": describe(error)}
            records.append(
                {
                    "kind": singular(component.kind),
                    "name": component.name,
                    "distribution": component.distribution,
                    "version": component.version,
                    "options": self._setting.secrets.scrub(_typed.plain(options or {}, relative)),
                    "outside_fingerprint": [f.name for f in fields if _is_outside(f, options)],
                    "fingerprint": layer.fingerprint,
                    "details": details if isinstance(details, dict) else {},
                }
            )
        return records

    def totals(self, details: Mapping[str, Any]) -> dict[str, Any]:
        """The log's `totals`. The base method's `details` know best what was really sent."""
        used = add_usage(list(self._base.usage.values()))
        totals = {"requests": self._base.calls, **dict.fromkeys(USAGE, 0), "cost_usd": None} | used
        totals["spent_usd"] = totals["cost_usd"]
        return totals | {key: details[key] for key in ("requests", "spent_usd") if key in details}


def _is_outside(field: "attrs.Attribute[Any]", options: Any) -> bool:
    """A file enters the fingerprint as a resource, by its content and not its path."""
    value = getattr(options, field.name)
    values = value if isinstance(value, list | tuple) else [value]
    return not field.metadata.get("fingerprint", True) or any(isinstance(v, Path) for v in values)
