"""A method inside its stages."""

import asyncio
import contextlib
import inspect
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._log.model import Result
from mt_eval_harness._pipeline.context import build, options_for
from mt_eval_harness._pipeline.guard import (
    INTERRUPTED,
    TALLY,
    Entries,
    Guard,
    Meter,
    MethodGuard,
    Tally,
)
from mt_eval_harness._pipeline.identity import Identity
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._plugins.loading import MethodTraits
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.code import noting
from mt_eval_harness.errors import InputError, StopRun, Unavailable, describe
from mt_eval_harness.probing import answers_alike
from mt_eval_harness.sharing import is_loopback
from mt_eval_harness.stopping import interruptible

_CLOSING_SECONDS = 30


@attrs.define(eq=False)
class Part:
    """The method or a stage, as it was built."""

    component: Component
    options: Any
    instance: Any
    traits: MethodTraits
    identity: Identity
    fingerprint: Any = None
    """What it said once it was open."""
    details: dict[str, Any] = attrs.Factory(dict)
    """What it said at the end."""

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def is_opaque(self) -> bool:
        """Whether it may have changed though its fingerprint has not. It is asked once open."""
        if (said := getattr(self.instance, "opaque", None)) is not None:
            return bool(said)
        if places := self.traits.sends_to:
            return all(map(is_loopback, places))
        return self.identity.reaches_further and not hasattr(self.instance, "fingerprint")


class Pipeline:
    """Built and checked at once; `opened` then does the slow part, such as training.

    `components` are the method and then its stages. `earlier` is the pipeline of the fold before.
    A `stand_in` is called in place of the method.
    """

    def __init__(
        self,
        inputs: Inputs,
        components: Sequence[Component],
        stand_in: object = None,
        earlier: "Pipeline | None" = None,
    ) -> None:
        self._inputs, self._is_first = inputs, earlier is None
        self.meter: Meter = earlier.meter if earlier else Meter(inputs.session)
        self.asked_model: str | None = None
        self.failure: str | None = None
        self.parts: list[Part] = []
        """Innermost first."""
        self.guards: list[Guard] = []
        for position, component in enumerate(components):
            identity = earlier.parts[position].identity if earlier else Identity(component, inputs)
            self.parts.append(part := self._build(component, identity))
            if position:
                guard = Guard(part.name, part.instance, inputs, self.meter, identity.reads)
            else:
                called = stand_in or part.instance
                guard = MethodGuard(part.name, called, inputs, self.meter, identity.reads)
                guard.uses_hints = part.traits.uses_hints
            self.guards.append(guard)

    def _build(self, component: Component, identity: Identity) -> Part:
        name, inputs = component.name, self._inputs
        if name in self.names:
            raise InputError(
                f"{name} is in the pipeline twice. Give --with once for each stage. To repeat its "
                "work, see its options in `mt-eval list stages`."
            )
        options, inner = options_for(component, inputs), next(reversed(self.guards), None)
        try:
            with noting(identity.reads):
                built = build(component, options, inputs, inputs.warnings, inner)
        except Unavailable as reason:
            raise InputError(f"{name} cannot run: {reason}") from reason
        if not callable(getattr(built, "translate", None)):
            raise InputError(f"{name} needs `async def translate(self, entries, config)`.")
        traits = MethodTraits.of(built)
        inputs.ledger.add_destinations(name, traits.sends_to)
        identity.files()  # as they are now, before anything can change them
        return Part(component, options, built, traits, identity)

    def files(self) -> dict[str, dict[str, str]]:
        return {part.name: part.identity.files() for part in self.parts}

    def add_files(self, files: Mapping[str, Mapping[str, str]]) -> None:
        for part in self.parts:
            part.identity.add(files.get(part.name, {}))

    def has_changed(self) -> bool:
        """It stops if a file has, since its outputs would then be those of two systems."""
        for part in self.parts:
            if path := part.identity.changed():
                self.meter.stop(
                    f"{self._inputs.session.relative(path)} changed while {part.name} was using "
                    "it. Put it back to go on, or else the same command starts afresh."
                )
                return True
        return False

    @property
    def is_opaque(self) -> bool:
        return any(part.is_opaque for part in self.parts)

    async def still_gives(self, entries: Entries, outputs: Sequence[str]) -> bool | None:
        """Whether these are still its outputs. None if it gives none; `failure` then says why."""

        async def ask() -> list[str | None]:
            size, results = self._inputs.config.batch_size, []
            for start in range(0, len(entries), size):
                results += await self.translate(entries[start : start + size])
            for result in results:
                self.meter.release(result.id)
                self.failure = result.error or self.failure
            return [None if result.error else result.predicted for result in results]

        calls = self.meter.calls
        is_same = await answers_alike(outputs, ask, bool(self._inputs.config.temperature))
        self.meter.calls = calls
        return is_same

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def model(self) -> str | None:
        own = getattr(self.parts[0].instance, "model", None)
        model: str | None = to_json_value(
            own if isinstance(own, str) else self._inputs.config.model
        )
        return model

    @contextlib.asynccontextmanager
    async def opened(self, parts: Sequence[Part] | None = None) -> AsyncIterator[None]:
        """Enter each part that is an async context manager, and take its fingerprint."""
        async with contextlib.AsyncExitStack() as stack:
            for part in self.parts if parts is None else parts:
                with self._starting(part):
                    if hasattr(part.instance, "__aenter__"):
                        await part.instance.__aenter__()
                        stack.push_async_callback(self._close, part)
                    if self._is_first:
                        part.fingerprint = await self._ask(part, "fingerprint")
            self.asked_model = self.asked_model or self.model
            self.files()
            yield

    def resume(self, results: Entries) -> None:
        """Tell the parts that want to know what an earlier run has finished."""
        for part in self.parts:
            if callable(resume := getattr(part.instance, "resume_run", None)):
                with self._starting(part):
                    resume(results)

    @contextlib.contextmanager
    def _starting(self, part: Part) -> Iterator[None]:
        try:
            with noting(part.identity.reads), interruptible():
                yield
        except (InputError, StopRun, asyncio.CancelledError):
            raise
        except KeyboardInterrupt:
            self.meter.stop(INTERRUPTED)
            raise StopRun(INTERRUPTED) from None
        except BaseException as error:
            problem = self._inputs.session.storable(describe(error))
            raise InputError(f"{part.name} could not start: {problem}") from error

    async def _close(self, part: Part) -> None:
        try:
            async with asyncio.timeout(_CLOSING_SECONDS):
                with noting(part.identity.reads), interruptible():
                    await part.instance.__aexit__(None, None, None)
        except BaseException as error:  # the translations are made, and must not be lost to this
            self._inputs.warnings.add("close", f"{part.name} did not close: {describe(error)}")
            if isinstance(error, KeyboardInterrupt | asyncio.CancelledError):
                self.meter.stop(INTERRUPTED)

    async def _ask(self, part: Part, name: str) -> Any:
        """An optional attribute, or the result of an optional method, as a log may hold it."""
        value = getattr(part.instance, name, None)
        value = value() if callable(value) else value
        return self._inputs.session.storable(await value if inspect.isawaitable(value) else value)

    async def translate(self, entries: Entries, tally: Tally | None = None) -> list[Result]:
        TALLY.set(tally or Tally())
        results = await self.guards[-1].results(entries, self._inputs.config)
        # A stage that forgets to pass an error on does not make the entry a success.
        return [
            result
            if result.error or result.predicted.strip()
            else attrs.evolve(result, error=self.meter.last_error.get(str(result.id)))
            for result in results
        ]

    async def ask_for_details(self) -> None:
        for part in self.parts:
            try:
                with interruptible():
                    details = await self._ask(part, "run_details")
            except asyncio.CancelledError:
                raise
            except BaseException as error:
                details = self._inputs.session.storable({"error": describe(error)})
            part.details = details if isinstance(details, dict) else {}
