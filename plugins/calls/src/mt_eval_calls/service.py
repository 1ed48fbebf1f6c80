"""A whole method, from a function that sends a list of texts."""

import inspect
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import attrs

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.http import REDACTED
from mt_eval_calls.options import CallOptions
from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_file, hash_value

if TYPE_CHECKING:  # every command loads every plugin, and asyncio and sqlite3 are slow to import
    from mt_eval_calls.caller import Bill

__all__ = ["Service"]

Entries = Sequence[Mapping[str, Any]]
Answers = dict[str, dict[str, Any]]
"""By source: its `text` and `date`, or its `error`."""

_OWN_TIMEOUT_FIRST = 2.0  # seconds, so that a `send` that keeps time can say more of why it failed
_HOPELESS = 5  # texts that fail alone, with no success before them


class Service:
    """Subclass it and write `send`, to get retries, a cache, a spending cap and a dry run."""

    Options: type[CallOptions] = CallOptions
    name: str = ""
    """The method's name, which is its cache's too. By default it is the class's."""
    revision: str | None = None
    """Change it to leave old replies behind. If it is None, any change to the class's file does."""
    price: float | None = None
    """US dollars for a million characters of source text; None if it is unknown."""
    most_texts: float = math.inf
    most_characters: float = math.inf
    most_at_once: float = math.inf

    def __init__(self, options: CallOptions, context: Context) -> None:
        self.name = self.name or type(self).__name__
        self.__options, self.__context = options, context
        self.__counted: set[str] = set()
        self.__dates: set[str] = set()
        self.__replayed = self.__characters = self.__failed_alone = 0
        self.__has_worked = False
        self.__wasted: Counter[str] = Counter()
        """How often each text was billed for a reply that was of no use."""

    async def send(self, texts: Sequence[str]) -> Sequence[str]:
        """One translation for each text, in order. Raise a Fault to say what went wrong."""
        raise NotImplementedError("a Service needs `async def send(self, texts)`")

    def fingerprint(self) -> dict[str, Any]:
        """What decides the output, besides options and languages. It is asked often."""
        return {}

    async def __aenter__(self) -> Self:
        from mt_eval_calls.cache import Cache
        from mt_eval_calls.caller import Caller

        if self.__options.max_cost is not None and self.price is None:
            raise InputError(
                f"--max-cost cannot be kept: the price of {self.name} is unknown. Set its `price`, "
                "in US dollars for a million characters, or leave the cap out."
            )
        at_once = int(min(self.__context.config.concurrency, self.most_at_once))
        self.__caller = Caller(self.name, self.__options, self.__context, at_once)
        self.__shape, self.__fingerprint = self.__request_shape(), self.fingerprint()
        self.__cache = Cache(self.name, self.__context)
        return self

    async def __aexit__(self, *_: object) -> None:
        self.__cache.close()

    async def translate(self, entries: Entries, config: RunConfig) -> list[dict[str, Any]]:
        keys = {entry["source"]: hash_value([self.__shape, entry["source"]]) for entry in entries}
        answers = {
            source: found for source, key in keys.items() if (found := self.__cache.get(key))
        }
        new = [source for source in keys if source not in answers and source.strip()]
        for texts in self.__requests(new):
            answers |= await self.__ask(texts, keys)
        results = [
            {"id": entry["id"]}
            | self.__result(source, keys[source], answers[source], source in new)
            if (source := entry["source"]).strip()
            else {"id": entry["id"], "predicted": source, "usage": {"cost_usd": 0.0}}
            for entry in entries
        ]
        if self.__caller.stopped and any("error" in result for result in results):
            raise StopRun(self.__caller.stopped, results)
        return results

    def resume_run(self, results: Entries) -> None:
        dates = [result["metadata"]["date"] for result in results if "date" in result["metadata"]]
        self.__dates.update(dates)
        self.__replayed += len(dates)

    def run_details(self) -> dict[str, Any]:
        return self.__caller.details() | {
            "replayed": self.__replayed,
            "characters": self.__characters,
            "usd_per_million_characters": self.price,
            "dates": sorted(self.__dates),
        }

    def preview(self, batches: Sequence[Entries], config: RunConfig) -> dict[str, Any]:
        from mt_eval_calls.cache import Cache

        shape, cache = self.__request_shape(), Cache(self.name, self.__context, create=False)
        sources = [[e["source"] for e in batch if e["source"].strip()] for batch in batches]
        new = [[s for s in batch if not cache.get(hash_value([shape, s]))] for batch in sources]
        cache.close()
        requests = [texts for batch in new for texts in self.__requests(dict.fromkeys(batch))]
        characters = sum(len(text) for texts in requests for text in texts)
        return {
            "requests": len(requests),
            "cached": sum(map(len, sources)) - sum(map(len, new)),
            "characters": characters,
            "likely_cost_usd": self.__cost(characters),
        }

    def __request_shape(self) -> str:
        """All but the text that a cache key covers."""
        config, options = self.__context.config, self.__options
        chosen = attrs.asdict(
            options,
            filter=lambda field, _: bool(field.metadata.get("fingerprint", True)),
            value_serializer=lambda _, __, v: hash_file(v) if isinstance(v, Path) else v,
        )
        code = self.revision or hash_file(Path(inspect.getfile(type(self))))
        places = getattr(self, "sends_to", None)
        languages = config.source_locale, config.target_locale
        where = places() if callable(places) else places
        return hash_value([code, chosen, self.fingerprint(), languages, config.model, where])

    def __requests(self, sources: Iterable[str]) -> Iterator[list[str]]:
        """A text that is over the limit by itself goes alone."""
        texts: list[str] = []
        size = 0
        for source in sources:
            if texts and (
                len(texts) >= self.most_texts or size + len(source) > self.most_characters
            ):
                yield texts
                texts, size = [], 0
            texts.append(source)
            size += len(source)
        if texts:
            yield texts

    async def __ask(self, texts: Sequence[str], keys: Mapping[str, str]) -> Answers:
        cost = self.__cost(sum(map(len, texts)))
        try:
            outputs = await self.__caller.call(
                partial(self.__send, texts), math.inf if cost is None else cost
            )
        except Fault as fault:
            self.__failed_alone += len(texts) == 1
            error = str(fault)
            if fault.remedy is Remedy.RETRY and len(texts) > 1:
                error += " (if one entry causes this, -b 1 spares the others)"
            failed = {text: {"error": error, "is_lost": fault.is_lost} for text in texts}
            if fault.remedy is Remedy.SPLIT and len(texts) > 1:
                return failed | await self.__ask_in_parts(texts, keys)
            return failed
        self.__has_worked, date = True, datetime.now(UTC).date().isoformat()
        fresh = {
            text: {"text": new, "date": date} for text, new in zip(texts, outputs, strict=True)
        }
        if self.__has_changed():
            return fresh
        self.__cache.put((keys[text], answer) for text, answer in fresh.items())
        # Where a twin got there first, take its text, so that a rerun gives this same log.
        return {text: self.__cache.get(keys[text]) or answer for text, answer in fresh.items()}

    def __has_changed(self) -> bool:
        """What another version of the method wrote must not be cached as this one's."""
        try:
            if self.fingerprint() == self.__fingerprint:
                return False
        except InputError:  # one of its files is gone
            pass
        self.__context.warn(
            "method-changed",
            f"A file of {self.name} changed while it was in use, so its outputs may come from two "
            "versions. The later ones were not cached. Unless it only writes to that file, start "
            "again with --no-cache.",
        )
        return True

    async def __ask_in_parts(self, texts: Sequence[str], keys: Mapping[str, str]) -> Answers:
        """While everything fails, one text is tried for the rest."""
        is_hopeless = self.__failed_alone >= _HOPELESS and not self.__has_worked
        cut = len(texts) - 1 if is_hopeless else len(texts) // 2
        answers = await self.__ask(texts[cut:], keys)
        if is_hopeless and "error" in answers[texts[-1]]:
            return answers
        return answers | await self.__ask(texts[:cut], keys)

    async def __send(self, texts: Sequence[str], bill: "Bill") -> Sequence[str]:
        import asyncio

        try:
            async with asyncio.timeout(self.__options.timeout + _OWN_TIMEOUT_FIRST):
                outputs = await self.send(texts)
        except OSError as error:  # a timeout is one too
            text = f"no reply came ({str(error) or type(error).__name__})"
            raise Fault(text, Remedy.RETRY, is_lost=True) from None
        self.__characters += (characters := sum(map(len, texts)))
        bill.cost_usd = self.__cost(characters)
        is_text = isinstance(outputs, list | tuple) and all(isinstance(o, str) for o in outputs)
        if is_text and len(outputs) == len(texts):
            return outputs
        self.__wasted.update(texts)
        if is_text:
            raise Fault(f"{self.name} gave {len(outputs)} texts for {len(texts)}", Remedy.SPLIT)
        raise Fault(f"{self.name} gave something other than a list of texts", Remedy.FAIL)

    def __result(
        self, source: str, key: str, answer: dict[str, Any], is_new: bool
    ) -> dict[str, Any]:
        """A reply's cost is counted once a run, however many entries share it."""
        wasted = len(source) * self.__wasted.pop(source, 0)
        if "error" in answer:
            cost = self.__cost(wasted) if wasted else 0.0
            cost = None if answer["is_lost"] and self.price != 0 else cost
            return {"error": answer["error"], "usage": {"cost_usd": cost}}
        if answer["text"].count(REDACTED) > source.count(REDACTED):
            self.__context.warn(
                "redacted",
                f"A reply held the server's key, which was replaced by {REDACTED}. That changes "
                "the translation and its scores.",
            )
        is_first = key not in self.__counted
        self.__counted.add(key)
        self.__replayed += is_first and not is_new
        self.__dates.add(answer["date"])
        return {
            "predicted": answer["text"],
            "usage": {"cost_usd": self.__cost(len(source) + wasted) if is_first else 0.0},
            "metadata": {"characters": len(source), "date": answer["date"], "cached": not is_new},
        }

    def __cost(self, characters: int) -> float | None:
        return None if self.price is None else self.price * characters / 1e6
