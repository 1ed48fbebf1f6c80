"""The boundary around a method or stage: whatever it does, one sound result per entry comes out."""

import asyncio
import inspect
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from mt_eval_harness._base.json_values import amount, to_json_value, valid_text
from mt_eval_harness._base.messages import describe
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.secrets import REDACTED
from mt_eval_harness._engine.tally import TALLY, Tally
from mt_eval_harness._log.model import NO_USAGE, USAGE_KEYS, Result, Usage
from mt_eval_harness._plugins.reads import Reads, noting
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import StopRun
from mt_eval_harness.hints import Hint
from mt_eval_harness.text import nfc

Entries = Sequence[Mapping[str, Any]]


class Guard:
    def __init__(
        self, name: str, wrapped: Any, builder: Builder, stop: Callable[[str], None]
    ) -> None:
        self.reads: Reads | None = None
        self.name = name
        self.wrapped = wrapped
        self._builder = builder
        self._stop = stop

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
            with noting(self.reads):
                reply = self.wrapped.translate(entries, config)
                reply = await reply if inspect.isawaitable(reply) else reply
        except StopRun as stop:
            self._stop(str(stop))
            reply, absent = stop.results, f"not translated: {stop}"
        except BaseException as error:
            is_cancelled = task and task.cancelling() and not isinstance(error, Exception)
            if is_cancelled or isinstance(error, KeyboardInterrupt):
                raise
            reply, absent = [], f"{self.name} raised {describe(error)}"
        if not isinstance(reply, list | tuple):
            reply, absent = [], f"{self.name} returned {_kind(reply)}, not a list of dicts"
        elif reply and not any(isinstance(item, Mapping) for item in reply):
            absent = f"{self.name} returned {_kind(reply[0])} in its list, not a dict"
        return reply, self._builder.session.storable(absent)

    def _by_id(self, reply: Sequence[Any], wanted: set[str]) -> dict[str, list[Mapping[str, Any]]]:
        found = defaultdict(list)
        for item in reply:
            if isinstance(item, Mapping) and "id" in item and str(item["id"]) in wanted:
                found[str(item["id"])].append(item)
            elif isinstance(item, Mapping):
                self._builder.warnings.add(
                    "unknown-id",
                    f"{self.name} returned results whose ids it was not given; they were ignored. "
                    "Copy each entry's id into its result.",
                )
        return found

    def _result(self, entry: Mapping[str, Any], items: Entries, seconds: float) -> Result:
        item, scrub = items[0], self._builder.session.secrets.scrub
        error, metadata = self._fault(items), item.get("metadata")
        if not isinstance(metadata, Mapping):
            metadata = {} if metadata is None else {"value": metadata}
        text = "" if error else str(item["predicted"])
        text = nfc(text) if self._builder.config.normalize else text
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
        for secret, variable in self._builder.session.secrets.found_in(output).items():
            if secret in source or secret in self._corpus_text:
                spared.append(secret)
            else:
                self._builder.warnings.add(
                    "redacted",
                    f"An output held the value of {variable}, which was replaced by {REDACTED}. "
                    "That changes the translation and its scores. If it is no secret, unset or "
                    "rename the variable and run again.",
                )
        return spared

    @cached_property
    def _corpus_text(self) -> str:
        entries = self._builder.corpus.entries
        return "\n".join(text for entry in entries for text in (entry.source, *entry.references))


def read_usage(given: Any) -> Usage:
    if given is None or not isinstance(given, Mapping):
        return NO_USAGE
    return Usage(*(amount(given.get(key)) for key in USAGE_KEYS))


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
