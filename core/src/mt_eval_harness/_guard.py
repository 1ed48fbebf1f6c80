"""The boundary around a method or stage: whatever it does, one sound result per entry comes out."""

import asyncio
import inspect
import math
import numbers
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mt_eval_harness import _typed
from mt_eval_harness._messages import describe
from mt_eval_harness._secrets import REDACTED
from mt_eval_harness._setting import Setting
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import StopRun
from mt_eval_harness.hints import Hint
from mt_eval_harness.text import nfc

Result = dict[str, Any]
USAGE = ("prompt_tokens", "completion_tokens", "cost_usd")


def failure(entry: Mapping[str, Any], error: str) -> Result:
    return {
        "id": entry["id"],
        "predicted": "",
        "error": error,
        "latency_s": None,
        "usage": {},
        "metadata": {},
    }


class Guard:
    """Has the `translate` of what it wraps. Results come in the entries' order, with every key."""

    def __init__(
        self, name: str, wrapped: Any, setting: Setting, stop: Callable[[str], None]
    ) -> None:
        self.name = name
        self.wrapped = wrapped
        self._setting = setting
        self._stop = stop

    async def translate(
        self, entries: Sequence[Mapping[str, Any]], config: RunConfig
    ) -> list[Result]:
        if not entries:
            return []
        fresh = [self._fresh(entry) for entry in entries]
        absent = f"{self.name} returned no result for this id"
        started = time.perf_counter()
        try:
            reply = self.wrapped.translate(fresh, config)
            reply = await reply if inspect.isawaitable(reply) else reply
        except StopRun as stop:
            self._stop(str(stop))
            reply, absent = stop.results, f"not translated: {stop}"
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
                raise
            reply, absent = [], f"{self.name} raised {describe(error)}"
        if not isinstance(reply, list | tuple):
            reply, absent = [], f"{self.name} returned {_kind(reply)}, not a list of dicts"
        elif reply and not any(isinstance(item, Mapping) for item in reply):
            absent = f"{self.name} returned {_kind(reply[0])} in its list, not a dict"
        seconds = (time.perf_counter() - started) / len(entries)
        found = self._by_id(reply, {str(entry["id"]) for entry in entries})
        results = []
        for entry in entries:
            try:
                results.append(
                    self._result(entry, found.get(str(entry["id"]), []), absent, seconds)
                )
            except Exception as error:  # an object whose own methods raise
                results.append(
                    failure(entry, f"{self.name}'s result is unreadable: {type(error).__name__}")
                )
        return results

    def _fresh(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        hints = list(entry.get("hints", ()))
        if not all(isinstance(hint, Hint) for hint in hints):
            raise TypeError("entry['hints'] must hold mt_eval_harness.hints.Hint values")
        return {"id": entry["id"], "source": entry["source"], "hints": hints}

    def _by_id(self, reply: Sequence[Any], wanted: set[str]) -> dict[str, list[Mapping[str, Any]]]:
        found = defaultdict(list)
        for item in reply:
            if isinstance(item, Mapping) and "id" in item and str(item["id"]) in wanted:
                found[str(item["id"])].append(item)
            elif isinstance(item, Mapping):
                self._setting.warn(
                    "unknown-id",
                    f"{self.name} returned results whose ids it was not given; they were ignored. "
                    "Copy each entry's id into its result.",
                )
        return found

    def _result(
        self, entry: Mapping[str, Any], items: list[Mapping[str, Any]], absent: str, seconds: float
    ) -> Result:
        scrub = self._setting.secrets.scrub
        if not items:
            return failure(entry, scrub(_typed.plain(absent)))
        item = items[0]
        predicted, metadata = item.get("predicted"), item.get("metadata")
        error = None
        if len(items) > 1:
            error = f"{self.name} returned {len(items)} results for this id"
        elif item.get("error"):
            error = str(item["error"]) or type(item["error"]).__name__
        elif not isinstance(predicted, str):
            error = f"{self.name} returned {_kind(predicted)} as 'predicted', not text"
        elif _typed.plain(predicted) != predicted:
            error = f"{self.name} returned text that is not valid Unicode"
        if not isinstance(metadata, Mapping):
            metadata = {} if metadata is None else {"value": metadata}
        text = "" if error else str(predicted)
        text = nfc(text) if self._setting.config.normalize else text
        spared = self._words_of_the_corpus(text, entry["source"])
        latency = amount(item.get("latency_s"))
        return {
            "id": entry["id"],
            "predicted": scrub(text, spared),
            "error": scrub(_typed.plain(error)),
            "latency_s": round(seconds, 6) if latency is None else latency,
            "usage": add_usage([_usage(item.get("usage")) for item in items]),
            "metadata": scrub(_typed.plain(metadata), spared),
        }

    def _words_of_the_corpus(self, output: str, source: str) -> list[str]:
        """Apparent secrets in an output that the corpus has too, so that hiding them gains nothing.

        Any other is about to be redacted, which changes the scores, so the user is told.
        """
        spared = []
        for secret, variable in self._setting.secrets.found_in(output).items():
            if secret in source or secret in self._setting.corpus_text:
                spared.append(secret)
            else:
                self._setting.warn(
                    "redacted",
                    f"An output held the value of {variable}, which was replaced by {REDACTED}. "
                    "That changes the translation and its scores. If it is no secret, unset or "
                    "rename the variable and run again.",
                )
        return spared


class MeteredGuard(Guard):
    """Around the base method, where every attempt at an entry passes and so can be counted."""

    def __init__(
        self, name: str, wrapped: Any, setting: Setting, stop: Callable[[str], None]
    ) -> None:
        super().__init__(name, wrapped, setting, stop)
        self.calls = 0
        self.last_error: dict[str, str | None] = {}
        self.usage: dict[str, dict[str, Any]] = {}
        self._uses = getattr(wrapped, "uses_hints", None) or ()

    async def translate(
        self, entries: Sequence[Mapping[str, Any]], config: RunConfig
    ) -> list[Result]:
        self.calls += bool(entries)
        results = await super().translate(entries, config)
        for result in results:
            key = str(result["id"])
            self.last_error[key] = result["error"]
            earlier = [self.usage[key]] if key in self.usage else []
            self.usage[key] = add_usage([*earlier, result["usage"]])
        return results

    def _fresh(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        fresh = super()._fresh(entry)
        kinds = dict.fromkeys(hint.kind for hint in fresh["hints"])
        for kind in kinds:
            # A draft that comes with feedback only shows what the feedback is about.
            if kind not in self._uses and not (kind == "draft" and "feedback" in kinds):
                self._setting.warn(
                    "hints-ignored",
                    f"A stage sent '{kind}' hints, but {self.name} does not list them in "
                    "`uses_hints`, so it probably ignored them.",
                )
        if not fresh["hints"] and not self._uses:
            del fresh["hints"]
        return fresh


def add_usage(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The sum of what was reported. One part of unknown cost makes the whole cost unknown."""
    if len(parts) == 1:
        return dict(parts[0])
    total = {
        key: sum(part[key] for part in parts if key in part)
        for key in USAGE
        if any(key in part for part in parts)
    }
    if not all("cost_usd" in part for part in parts):
        total.pop("cost_usd", None)
    return total


def _usage(given: Any) -> dict[str, Any]:
    if given is None or not isinstance(given, Mapping):
        return {}
    amounts = {key: amount(given.get(key)) for key in USAGE}
    return {key: value for key, value in amounts.items() if value is not None}


def amount(value: Any) -> float | None:
    if value is None or isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    number = int(value) if isinstance(value, numbers.Integral) else float(value)
    return number if 0 <= number < math.inf else None


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
