"""A method inside its stages."""

import asyncio
import contextlib
import inspect
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._base import option_types
from mt_eval_harness._base.json_values import amount, to_json_value
from mt_eval_harness._base.messages import describe
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.guard import Entries, Guard
from mt_eval_harness._engine.identity import Identity
from mt_eval_harness._engine.meter import Meter
from mt_eval_harness._log.model import Layer, Result, Totals, Usage
from mt_eval_harness._plugins.reads import noting
from mt_eval_harness._plugins.registry import Component, singular
from mt_eval_harness._plugins.traits import MethodTraits
from mt_eval_harness.errors import InputError, StopRun, Unavailable
from mt_eval_harness.probing import answers_alike
from mt_eval_harness.sharing import is_loopback

_CLOSING_SECONDS = 30


@attrs.frozen
class Part:
    """The method or a stage, as it was built."""

    component: Component
    instance: Any
    traits: MethodTraits
    identity: Identity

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


class _Recorder:
    """Stands in for the method in a dry run."""

    def __init__(self) -> None:
        self.batches: list[Entries] = []

    async def translate(self, entries: Entries, config: object) -> list[dict[str, Any]]:
        self.batches.append(entries)
        return [{"id": entry["id"], "error": "dry run"} for entry in entries]


class Pipeline:
    """Built and checked at once; `opened` then does the slow part, such as training."""

    def __init__(
        self,
        builder: Builder,
        method: Component,
        stages: Iterable[Component] = (),
        dry_run: bool = False,
    ) -> None:
        self._builder = builder
        self._fingerprints: dict[str, Any] = {}
        self._details: dict[str, list[Any]] = defaultdict(list)
        """Each part's, once for each fold."""
        self._first_model: list[str | None] = []
        self._asked_model: str | None = None
        self._identities: dict[str, Identity] = {}
        self.failure: str | None = None
        self.stopped: str | None = None
        """Why the run must end early."""
        self.parts = [base := self._build(method)]
        """Innermost first."""
        called = _Recorder() if dry_run else base.instance
        self.meter = Meter(base.name, called, builder, self.stop, base.traits.uses_hints)
        self._wrap(stages)

    def build_again(self) -> None:
        """New parts, for another fold. The first's fingerprints and model stand for them all."""
        self._first_model = [self.model]
        earlier = method, *stages = self.parts
        try:
            self.parts = [base := self._build(method.component)]
            self.meter.wrapped = base.instance
            self._wrap(stage.component for stage in stages)
        except BaseException:
            self.parts = earlier  # the log still names them all
            raise

    def _wrap(self, stages: Iterable[Component]) -> None:
        self._guards: list[Guard] = [self.meter]
        self.meter.reads = self.parts[0].identity.reads
        for stage in stages:
            if stage.name in self.names:
                raise InputError(
                    f"{stage.name} is in the pipeline twice. Give --with once for each stage. To "
                    "repeat its work, see its options in `mt-eval list stages`."
                )
            self.parts.append(part := self._build(stage, self._guards[-1]))
            self._guards.append(Guard(part.name, part.instance, self._builder, self.stop))
            self._guards[-1].reads = part.identity.reads

    def _build(self, component: Component, inner: Guard | None = None) -> Part:
        identity = self._identities.get(component.name) or Identity(component, self._builder)
        self._identities[component.name] = identity
        try:
            built = self._builder.build(component, inner, identity.reads)
        except Unavailable as reason:
            raise InputError(f"{component.name} cannot run: {reason}") from reason
        if not callable(getattr(built, "translate", None)):
            raise InputError(
                f"{component.name} needs `async def translate(self, entries, config)`."
            )
        traits = MethodTraits.of(built)
        self._builder.resources.ledger.add_destinations(component.name, traits.sends_to)
        identity.files()  # as they are now, before anything can change them
        return Part(component, built, traits, identity)

    def files(self) -> dict[str, dict[str, str]]:
        return {part.name: part.identity.files() for part in self.parts}

    def add_files(self, files: Mapping[str, Mapping[str, str]]) -> None:
        for part in self.parts:
            part.identity.add(files.get(part.name, {}))

    def has_changed(self) -> bool:
        """It stops if a file has, since its outputs would then be those of two systems."""
        for part in self.parts:
            if path := part.identity.changed():
                self.stop(
                    f"{self._builder.session.relative(path)} changed while {part.name} was using "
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
            size, results = self._builder.config.batch_size, []
            for start in range(0, len(entries), size):
                results += await self.translate(entries[start : start + size])
            for result in results:
                self.meter.release(result.id)
                self.failure = result.error or self.failure
            return [None if result.error else result.predicted for result in results]

        calls = self.meter.calls
        is_same = await answers_alike(outputs, ask, bool(self._builder.config.temperature))
        self.meter.calls = calls
        return is_same

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def stages_with_baseline(self) -> list[str]:
        """Those that keep what each entry was before them."""
        return [stage.name for stage in self.parts[1:] if stage.traits.scores_before]

    @property
    def model(self) -> str | None:
        if self._first_model:
            return self._first_model[0]
        own = getattr(self.parts[0].instance, "model", None)
        model: str | None = to_json_value(
            own if isinstance(own, str) else self._builder.config.model
        )
        return model

    def stop(self, reason: str) -> None:
        sentence = reason if reason.endswith((".", ")")) else f"{reason}."
        self.stopped = self.stopped or self._builder.session.storable(sentence)

    @contextlib.asynccontextmanager
    async def opened(self, parts: Sequence[Part] | None = None) -> AsyncIterator[None]:
        """Enter each part that is an async context manager, and take its fingerprint."""
        async with contextlib.AsyncExitStack() as stack:
            for part in self.parts if parts is None else parts:
                with self._starting(part):
                    if hasattr(part.instance, "__aenter__"):
                        await part.instance.__aenter__()
                        stack.push_async_callback(self._close, part)
                    if not self._first_model:
                        self._fingerprints[part.name] = await self._ask(part, "fingerprint")
            self._asked_model = self._asked_model or self.model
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
            with noting(part.identity.reads):
                yield
        except (InputError, StopRun, KeyboardInterrupt, asyncio.CancelledError):
            raise
        except BaseException as error:
            problem = self._builder.session.storable(describe(error))
            raise InputError(f"{part.name} could not start: {problem}") from error

    async def _close(self, part: Part) -> None:
        try:
            async with asyncio.timeout(_CLOSING_SECONDS):
                with noting(part.identity.reads):
                    await part.instance.__aexit__(None, None, None)
        except BaseException as error:  # the translations are made, and must not be lost to this
            self._builder.warnings.add("close", f"{part.name} did not close: {describe(error)}")
            if isinstance(error, KeyboardInterrupt | asyncio.CancelledError):
                raise

    async def _ask(self, part: Part, name: str) -> Any:
        """An optional attribute, or the result of an optional method, as a log may hold it."""
        value = getattr(part.instance, name, None)
        value = value() if callable(value) else value
        return self._builder.session.storable(await value if inspect.isawaitable(value) else value)

    async def translate(self, entries: Entries) -> list[Result]:
        results = await self._guards[-1].results(entries, self._builder.config)
        # A stage that forgets to pass an error on does not make the entry a success.
        return [
            result
            if result.error or result.predicted.strip()
            else attrs.evolve(result, error=self.meter.last_error.get(str(result.id)))
            for result in results
        ]

    async def preview(self, batches: Sequence[Entries]) -> dict[str, Any]:
        """In a dry run: what the method would do with these batches, once the stages hint them."""
        method, config = self.parts[0], self._builder.config
        if not hasattr(method.instance, "preview"):
            return {}
        # A stage that may send text by itself takes no part.
        quiet = list(takewhile(lambda stage: stage.traits.sends_to == [], self.parts[1:]))
        async with self.opened(quiet):
            for batch in batches:
                await self._guards[len(quiet)].results(batch, config)
        return dict(to_json_value(method.instance.preview(self.meter.wrapped.batches, config)))

    async def ask_for_details(self) -> None:
        for part in self.parts:
            try:
                details = await self._ask(part, "run_details")
            except (KeyboardInterrupt, asyncio.CancelledError):
                raise
            except BaseException as error:
                details = self._builder.session.storable({"error": describe(error)})
            self._details[part.name].append(details if isinstance(details, dict) else {})

    def layers(self) -> list[Layer]:
        """The log's `pipeline`, with what the parts have said so far."""
        return [self._layer(part) for part in self.parts]

    def _layer(self, part: Part) -> Layer:
        options, storable = self._builder.options[part.name], self._builder.session.storable
        fields = option_types.fields(options and type(options))
        ignored = sorted(getattr(part.instance, "ignored", ()))
        is_renamed = part is self.parts[0] and self._asked_model != self.model
        return Layer(
            kind=singular(part.component.kind),
            name=part.name,
            distribution=part.component.distribution,
            version=part.component.version,
            code=part.identity.code,
            files=part.identity.files(),
            asked_model=self._asked_model if is_renamed else None,
            ignored=ignored,
            options=storable(options or {}),
            outside_fingerprint=[field.name for field in fields if _is_outside(field, options)],
            sends_to=storable(part.traits.sends_to),
            fingerprint=self._fingerprints.get(part.name),
            details=_of_all_folds(self._details[part.name]),
        )

    def totals(self) -> Totals:
        """The method's own details know best what was really sent."""
        used, own = Usage.total(list(self.meter.usage.values())), self._layer(self.parts[0]).details
        return Totals(
            requests=amount(own.get("requests", self.meter.calls)),
            prompt_tokens=used.prompt_tokens or 0,
            completion_tokens=used.completion_tokens or 0,
            cost_usd=used.cost_usd,
            spent_usd=amount(own.get("spent_usd", used.cost_usd)),
            replayed=amount(own.get("replayed", 0)),
        )


def _of_all_folds(details: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Only what the log's totals need is added up: other numbers may be no counts."""
    if len(details) < 2 or not any(details):
        return details[0] if details else {}
    whole: dict[str, Any] = {}
    for key in ("requests", "spent_usd", "replayed"):
        if amounts := [amount(own[key]) for own in details if key in own]:
            whole[key] = None if None in amounts else sum(filter(None, amounts))
    return whole | {"folds": list(details)}


def _is_outside(field: "attrs.Attribute[Any]", options: Any) -> bool:
    """A file enters the fingerprint as a resource, by its content and not its path."""
    values = option_types.leaves(getattr(options, field.name), "").values()
    only_files = bool(values) and all(isinstance(value, Path) for value in values)
    return only_files or not field.metadata.get("fingerprint", True)
