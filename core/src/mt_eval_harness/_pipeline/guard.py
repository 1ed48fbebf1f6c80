"""The boundary around a method or stage, which gives one sound result per entry and meters it."""

import asyncio
import inspect
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import attrs

from mt_eval_harness._convert.json_values import amount, to_json_value, valid_text
from mt_eval_harness._log.model import NO_USAGE, USAGE_KEYS, Result, Usage
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.secrets import REDACTED
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness.code import Reads, noting
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import StopRun, describe
from mt_eval_harness.hints import Hint
from mt_eval_harness.stopping import interruptible
from mt_eval_harness.text import nfc

Entries = Sequence[Mapping[str, Any]]


MUST_BE_FREE = "mt_eval.must_be_free"
"""A key of `Session.shared`."""
INTERRUPTED = "The run was interrupted."


@attrs.define
class Tally:
    """What happens inside a pipeline to one batch, which its results do not show."""

    ids: Collection[str] = ()
    calls: int = 0
    """To the base method."""
    other_usage: list[Usage] = attrs.Factory(list)
    """Under ids that a stage made up, as for the parts of a sentence."""
    failed: set[str] = attrs.Factory(set)
    """The ids that failed at any layer, even if a stage then fell back on an earlier attempt."""


TALLY: ContextVar[Tally] = ContextVar("tally")
"""That of the batch which the current task works on. It passes unseen through the stages."""


class Meter:
    """What a run has used so far, and why it must stop. It outlasts the pipeline of each fold."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.calls = 0
        self.last_error: dict[str, str | None] = {}
        self.usage: dict[str, Usage] = {}
        self.stopped: str | None = None
        """Why the run must end early."""

    def stop(self, reason: str) -> None:
        sentence = reason if reason.endswith((".", ")")) else f"{reason}."
        self.stopped = self.stopped or self._session.storable(sentence)

    def add_usage(self, key: str, usage: Usage) -> None:
        self.usage[key] = Usage.total([self.usage[key], usage]) if key in self.usage else usage

    def release(self, id_: object) -> Usage:
        """What all attempts at an entry used. It is then forgotten, as a server runs for long."""
        self.last_error.pop(str(id_), None)
        return self.usage.pop(str(id_), NO_USAGE)


class Guard:
    def __init__(
        self, name: str, wrapped: Any, inputs: Inputs, meter: Meter, reads: Reads | None = None
    ) -> None:
        self.name, self.wrapped = name, wrapped
        self._inputs, self._meter, self._reads = inputs, meter, reads

    async def translate(self, entries: Entries, config: RunConfig) -> list[dict[str, Any]]:
        """What a stage calls. Results come in the entries' order, with every key."""
        return [result.to_dict() for result in await self.results(entries, config)]

    async def results(self, entries: Entries, config: RunConfig) -> list[Result]:
        if not entries:
            return []
        started = time.perf_counter()
        reply, why_absent = await self._call([self._fresh(entry) for entry in entries], config)
        seconds = round((time.perf_counter() - started) / len(entries), 6)
        found = self._by_id(reply, {str(entry["id"]) for entry in entries})
        results = []
        for entry in entries:
            try:
                if items := found.get(str(entry["id"])):
                    results.append(self._result(entry, items, seconds))
                else:
                    results.append(Result(entry["id"], error=why_absent))
            except Exception as error:  # an object whose own methods raise
                problem = f"{self.name}'s result is unreadable: {type(error).__name__}"
                results.append(Result(entry["id"], error=problem))
        TALLY.get(Tally()).failed.update(str(result.id) for result in results if result.error)
        return results

    def _fresh(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        hints = list(entry.get("hints", ()))
        if not all(isinstance(hint, Hint) for hint in hints):
            raise TypeError("entry['hints'] must hold mt_eval_harness.hints.Hint values")
        return {"id": entry["id"], "source": entry["source"], "hints": hints}

    async def _call(self, entries: Entries, config: RunConfig) -> tuple[Sequence[Any], str]:
        """The reply, and the error for each entry that it has no result for."""
        absent = f"{self.name} returned no result for this id"
        task = asyncio.current_task()
        try:
            with noting(self._reads), interruptible():
                reply = self.wrapped.translate(entries, config)
                reply = await reply if inspect.isawaitable(reply) else reply
        except StopRun as stop:
            self._meter.stop(str(stop))
            reply, absent = stop.results, f"not translated: {stop}"
        except KeyboardInterrupt:
            self._meter.stop(INTERRUPTED)
            reply, absent = [], f"not translated: {INTERRUPTED}"
        except BaseException as error:
            if task and task.cancelling() and not isinstance(error, Exception):
                raise
            reply, absent = [], f"{self.name} raised {describe(error)}"
        if not isinstance(reply, list | tuple):
            reply, absent = [], f"{self.name} returned {_kind(reply)}, not a list of dicts"
        elif reply and not any(isinstance(item, Mapping) for item in reply):
            absent = f"{self.name} returned {_kind(reply[0])} in its list, not a dict"
        return reply, self._inputs.session.storable(absent)

    def _by_id(self, reply: Sequence[Any], wanted: set[str]) -> dict[str, list[Mapping[str, Any]]]:
        found = defaultdict(list)
        for item in reply:
            if isinstance(item, Mapping) and "id" in item and str(item["id"]) in wanted:
                found[str(item["id"])].append(item)
            elif isinstance(item, Mapping):
                self._inputs.warnings.add(
                    "unknown-id",
                    f"{self.name} returned results whose ids it was not given; they were ignored. "
                    "Copy each entry's id into its result.",
                )
        return found

    def _result(self, entry: Mapping[str, Any], items: Entries, seconds: float) -> Result:
        item, scrub = items[0], self._inputs.session.secrets.scrub
        error, metadata = self._fault(items), item.get("metadata")
        if not isinstance(metadata, Mapping):
            metadata = {} if metadata is None else {"value": metadata}
        text = "" if error else str(item["predicted"])
        text = nfc(text) if self._inputs.config.normalize else text
        spared = self._words_of_the_corpus(text, entry["source"])
        latency = amount(item.get("latency_s"))
        return Result(
            id=entry["id"],
            predicted=scrub(text, spared),
            error=scrub(to_json_value(error)),
            latency_s=seconds if latency is None else latency,
            usage=Usage.total([read_usage(item.get("usage")) for item in items]),
            metadata=scrub(to_json_value(metadata), spared),
        )

    def _fault(self, items: Entries) -> str | None:
        error, predicted = items[0].get("error"), items[0].get("predicted")
        if len(items) > 1:
            return f"{self.name} returned {len(items)} results for this id"
        if error:
            return str(error) or type(error).__name__
        if not isinstance(predicted, str):
            return f"{self.name} returned {_kind(predicted)} as 'predicted', not text"
        if valid_text(predicted) != predicted:
            return f"{self.name} returned text that is not valid Unicode"
        return None

    def _words_of_the_corpus(self, output: str, source: str) -> list[str]:
        """Apparent secrets in an output that the corpus has too, so that hiding them gains nothing.

        Any other is about to be redacted, which changes the scores, so the user is told.
        """
        spared = []
        for secret, variable in self._inputs.session.secrets.found_in(output).items():
            if secret in source or secret in self._corpus_text:
                spared.append(secret)
            else:
                self._inputs.warnings.add(
                    "redacted",
                    f"An output held the value of {variable}, which was replaced by {REDACTED}. "
                    "That changes the translation and its scores. If it is no secret, unset or "
                    "rename the variable and run again.",
                )
        return spared

    @cached_property
    def _corpus_text(self) -> str:
        entries = self._inputs.corpus.entries
        return "\n".join(text for entry in entries for text in (entry.source, *entry.references))


class MethodGuard(Guard):
    """Around the base method, where every attempt at an entry passes and so is counted."""

    uses_hints: Collection[str] = ()

    async def results(self, entries: Entries, config: RunConfig) -> list[Result]:
        meter, tally = self._meter, TALLY.get(Tally())
        if entries:
            meter.calls += 1
            tally.calls += 1
        results = await super().results(entries, config)
        for result in results:
            meter.last_error[key := str(result.id)] = result.error
            meter.add_usage(key, result.usage)
            if key not in tally.ids:
                tally.other_usage.append(result.usage)
            if result.usage.cost_usd and self._inputs.session.shared.get(MUST_BE_FREE):
                meter.stop(f"{self.name} costs money and takes no cap, so the cap cannot be kept.")
        return results

    def _fresh(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        fresh = super()._fresh(entry)
        kinds = dict.fromkeys(hint.kind for hint in fresh["hints"])
        for kind in kinds:
            # A draft that comes with feedback only shows what the feedback is about.
            if kind not in self.uses_hints and not (kind == "draft" and "feedback" in kinds):
                self._inputs.warnings.add(
                    "hints-ignored",
                    f"A stage sent '{kind}' hints, but {self.name} does not list them in "
                    "`uses_hints`, so it probably ignored them.",
                )
        if not fresh["hints"] and not self.uses_hints:
            del fresh["hints"]
        return fresh


def read_usage(given: Any) -> Usage:
    if not isinstance(given, Mapping):
        return NO_USAGE
    return Usage(*(amount(given.get(key)) for key in USAGE_KEYS))


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
