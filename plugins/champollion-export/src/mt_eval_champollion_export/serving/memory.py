"""One piece of work for a text, however often it is asked for."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any

import attrs

_OVERHEAD = 200  # counted for each text, so that many short ones are bounded too


class Busy(Exception):
    """Too much text is already waiting."""


@attrs.define
class Outcome:
    text: str = ""
    error: str | None = None
    is_fault: bool = False
    """The method failed, as opposed to giving an answer that cannot be used."""
    cost: float | None = None

    @classmethod
    def of(cls, result: dict[str, Any]) -> "Outcome":
        cost, error = result["usage"].get("cost_usd"), result["error"]
        if not error and result["predicted"].strip():
            return cls(result["predicted"], cost=cost)
        notes = [note for note in result["metadata"].values() if isinstance(note, dict)]
        is_fault = bool(error) and all(note.get("status") != "withheld" for note in notes)
        return cls("", error or "The method gave no text.", is_fault, cost)

    def take_cost(self) -> float | None:
        """Clients add up the costs that they are told, so each is told once."""
        cost, self.cost = self.cost, self.cost and 0
        return cost


class Memory:
    """Shares the work in flight, and keeps recent successes. Sizes are in characters."""

    def __init__(
        self,
        translate: Callable[[Sequence[str]], Future[list[dict[str, Any]]]],
        most_kept: int = 20_000_000,
        most_waiting: int = 10_000_000,
    ) -> None:
        self._translate = translate
        self._room, self._most_waiting = most_kept, most_waiting
        self._kept: OrderedDict[str, Outcome] = OrderedDict()
        self._waiting: dict[str, asyncio.Task[dict[str, Outcome]]] = {}

    async def outcomes(self, texts: Iterable[str]) -> dict[str, Outcome]:
        """The work goes on if the caller is cancelled, because a client that hung up resends."""
        wanted = dict.fromkeys(texts)
        found = {text: self._kept[text] for text in wanted if text in self._kept}
        for text in found:
            self._kept.move_to_end(text)
        if new := [text for text in wanted if text not in found and text not in self._waiting]:
            if self._waiting and _size(*self._waiting, *new) > self._most_waiting:
                raise Busy
            self._waiting |= dict.fromkeys(new, asyncio.create_task(self._work(new)))
        for task in {self._waiting[text] for text in wanted if text not in found}:
            found |= await asyncio.shield(task)
        return {text: found[text] for text in wanted}

    async def _work(self, texts: list[str]) -> dict[str, Outcome]:
        try:
            results = await asyncio.wrap_future(self._translate(texts))
            done = dict(zip(texts, map(Outcome.of, results), strict=True))
        except Exception as error:  # such as a method that will not start again
            done = dict.fromkeys(texts, Outcome("", str(error) or repr(error), is_fault=True))
        finally:
            for text in texts:
                del self._waiting[text]
        for text, outcome in done.items():
            if not outcome.error:
                self._kept[text] = outcome
                self._room -= _size(text + outcome.text)
        while self._room < 0:
            text, outcome = self._kept.popitem(last=False)
            self._room += _size(text + outcome.text)
        return done


def _size(*texts: str) -> int:
    return sum(len(text) + _OVERHEAD for text in texts)
