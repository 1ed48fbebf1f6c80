"""A whole method, from a function that sends a list of texts."""

import inspect
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import attrs

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.http import REDACTED, is_nearby
from mt_eval_calls.options import CallOptions
from mt_eval_harness.code import content_hash, imported_files
from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_file, hash_value

if TYPE_CHECKING:
    from mt_eval_calls.cache import Cache

__all__ = ["Service"]

Entries = Sequence[Mapping[str, Any]]
Answer = dict[str, Any]
"""As the cache holds it: `text`, `date` and the `stamp` of its run."""


class Service:
    """Subclass it and write `send`, to get retries, a cache, a spending cap and a dry run."""

    Options: type[CallOptions] = CallOptions
    name: str = ""
    """The method's name, which is its cache's too. By default it is the class's."""
    revision: str | None = None
    """While it stays the same, old replies outlast a change to the class's code."""
    is_repeatable: bool = False
    """Whether a text's translation depends neither on the others of its batch nor on chance."""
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
        self.__replayed = 0

    async def send(self, texts: Sequence[str]) -> Sequence[str]:
        """One translation for each text, in order. Raise a Fault to say what went wrong."""
        raise NotImplementedError("a Service needs `async def send(self, texts)`")

    def fingerprint(self) -> dict[str, Any]:
        """What decides the output, besides options and languages. It is asked often."""
        return {}

    @property
    def opaque(self) -> bool:
        """Whether it may change unseen and is free to ask, so that stored replies are probed."""
        places = self.__sends_to()
        places = [places] if isinstance(places, str) else places
        return not self.price and places is not None and all(map(is_nearby, places))

    def check_ready(self) -> None:
        if self.__options.max_cost is not None and self.price is None:
            raise InputError(
                f"--max-cost cannot be kept: the price of {self.name} is unknown. Set its `price`, "
                "in US dollars for a million characters, or leave the cap out."
            )

    async def __aenter__(self) -> Self:
        # Every command loads every plugin, and asyncio and sqlite3 are slow to import.
        from mt_eval_calls._sending import Sender
        from mt_eval_calls.cache import Cache
        from mt_eval_calls.caller import Caller
        from mt_eval_calls.probe import Probe

        Service.check_ready(self)
        at_once = int(min(self.__context.config.concurrency, self.most_at_once))
        self.__caller = Caller(self.name, self.__options, self.__context, at_once)
        timeout = self.__options.timeout
        self.__sender = Sender(self.name, self.send, self.__cost, self.__caller, timeout)
        self.__shape, self.__fingerprint = self.__request_shape(), self.fingerprint()
        self.__cache, self.__probe = Cache(self.name, self.__context), Probe()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.__cache.close()

    def forget(self, ids: Sequence[object]) -> None:
        """Those entries' replies could not be used, and are not to be given again."""
        self.__cache.forget(ids)

    async def translate(self, entries: Entries, config: RunConfig) -> list[dict[str, Any]]:
        sources = dict.fromkeys(entry["source"] for entry in entries if entry["source"].strip())
        for entry in entries:
            self.__cache.note(entry["id"], self.__key(entry["source"]))
        cached = {s: found for s in sources if (found := self.__cached(self.__cache, s))}
        doubted = await self.__probe.doubted(cached, self.__ask_again) if self.opaque else set()
        cached = {source: found for source, found in cached.items() if source not in doubted}
        settled: dict[str, Answer | Fault] = dict(cached)
        for request in self.__requests(source for source in sources if source not in cached):
            async for texts, outcome in self.__sender.outcomes(request):
                if isinstance(outcome, Fault):
                    settled |= dict.fromkeys(texts, _with_advice(outcome, len(texts)))
                else:
                    settled |= self.__keep(outcome, doubted)
        results = [
            {
                "id": e["id"],
                **self.__result(e["source"], settled.get(e["source"]), e["source"] in cached),
            }
            for e in entries
        ]
        if self.__caller.stopped and any("error" in result for result in results):
            raise StopRun(self.__caller.stopped, results)
        return results

    def __cached(self, cache: "Cache", source: str) -> Answer | None:
        return None if self.__samples else cache.get(self.__key(source))

    @property
    def __samples(self) -> bool:
        return bool(self.__context.config.temperature) and not self.is_repeatable

    async def __ask_again(self, sources: Sequence[str]) -> list[str | None]:
        found: dict[str, str] = {}
        for request in self.__requests(sources):
            async for _, outcome in self.__sender.outcomes(request):
                found |= {} if isinstance(outcome, Fault) else outcome
        return [found.get(source) for source in sources]

    def resume_run(self, results: Entries) -> None:
        dates = [result["metadata"]["date"] for result in results if "date" in result["metadata"]]
        self.__dates.update(dates)
        self.__replayed += len(dates)

    def run_details(self) -> dict[str, Any]:
        return self.__caller.details() | {
            "replayed": self.__replayed,
            "characters": self.__sender.characters,
            "usd_per_million_characters": self.price,
            "dates": sorted(self.__dates),
        }

    def preview(self, batches: Sequence[Entries], config: RunConfig) -> dict[str, Any]:
        from mt_eval_calls.cache import Cache

        self.__shape = self.__request_shape()
        cache = Cache(self.name, self.__context, create=False)
        sources = [[e["source"] for e in batch if e["source"].strip()] for batch in batches]
        new = [[s for s in batch if not self.__cached(cache, s)] for batch in sources]
        cache.close()
        requests = [texts for batch in new for texts in self.__requests(dict.fromkeys(batch))]
        characters = sum(len(text) for texts in requests for text in texts)
        return {
            "requests": len(requests),
            "cached": sum(map(len, sources)) - sum(map(len, new)),
            "characters": characters,
            "likely_cost_usd": self.__cost(characters),
        }

    def __key(self, source: str) -> str:
        return hash_value([self.__shape, source])

    def __request_shape(self) -> str:
        """All but the text that a cache key covers."""
        config, options = self.__context.config, self.__options
        chosen = attrs.asdict(
            options,
            filter=lambda field, _: bool(field.metadata.get("fingerprint", True)),
            value_serializer=lambda _, __, v: hash_file(v) if isinstance(v, Path) else v,
        )
        languages, where = (config.source_locale, config.target_locale), self.__sends_to()
        own = {k: v for k, v in self.fingerprint().items() if k != "address"}  # `where` has it
        shape = [self.revision or self.__code(), chosen, own, languages, config.model, where]
        is_usual = self.is_repeatable or config.batch_size == RunConfig().batch_size
        return hash_value(shape if is_usual else [*shape, config.batch_size])

    def __code(self) -> str:
        file = Path(inspect.getfile(type(self)))
        imported = list(map(content_hash, imported_files(file)))
        return hash_value([hash_file(file), *sorted(imported)]) if imported else hash_file(file)

    def __sends_to(self) -> Any:
        places = getattr(self, "sends_to", None)
        return places() if callable(places) else places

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

    def __keep(
        self, translations: Mapping[str, str], doubted: Iterable[str]
    ) -> Mapping[str, Answer | Fault]:
        if self.__has_changed():
            reason = (
                f"A file of {self.name} changed while it was in use, so its outputs would come "
                "from two versions. If it writes to that file itself, give the file a name that "
                "ends in .log."
            )
            self.__caller.stop(reason)
            return dict.fromkeys(translations, Fault(f"not translated: {reason}", Remedy.STOP))
        about = {"date": datetime.now(UTC).date().isoformat(), "stamp": self.__probe.stamp}
        fresh = {self.__key(s): {"text": text, **about} for s, text in translations.items()}
        if not self.__samples:
            fresh = self.__cache.put(fresh, stale=set(map(self.__key, doubted)))
        return dict(zip(translations, fresh.values(), strict=True))

    def __has_changed(self) -> bool:
        try:
            return self.fingerprint() != self.__fingerprint
        except InputError:  # one of its files is gone
            return True

    def __result(
        self, source: str, answer: Answer | Fault | None, is_cached: bool
    ) -> dict[str, Any]:
        """A reply's cost is counted once a run, however many entries share it."""
        if answer is None:  # a blank source, which is never sent
            return {"predicted": source, "usage": {"cost_usd": 0.0}}
        wasted = len(source) * self.__sender.wasted.pop(source, 0)
        if isinstance(answer, Fault):
            cost = self.__cost(wasted) if wasted else 0.0
            cost = None if answer.is_lost and self.price != 0 else cost
            return {"error": str(answer), "usage": {"cost_usd": cost}}
        if answer["text"].count(REDACTED) > source.count(REDACTED):
            self.__context.warn(
                "redacted",
                f"A reply held the server's key, which was replaced by {REDACTED}. That changes "
                "the translation and its scores.",
            )
        is_first = (key := self.__key(source)) not in self.__counted
        self.__counted.add(key)
        self.__replayed += is_first and is_cached
        self.__dates.add(answer["date"])
        return {
            "predicted": answer["text"],
            "usage": {"cost_usd": self.__cost(len(source) + wasted) if is_first else 0.0},
            "metadata": {"characters": len(source), "date": answer["date"], "cached": is_cached},
        }

    def __cost(self, characters: int) -> float | None:
        return None if self.price is None else self.price * characters / 1e6


def _with_advice(fault: Fault, texts: int) -> Fault:
    if fault.remedy is not Remedy.RETRY or texts == 1:
        return fault
    text = f"{fault} (if one entry causes this, -b 1 spares the others)"
    return Fault(text, fault.remedy, is_lost=fault.is_lost)
