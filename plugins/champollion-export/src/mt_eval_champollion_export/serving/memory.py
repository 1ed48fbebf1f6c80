"""One piece of work for a text, however often it is asked for."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any

import attrs

from mt_eval_harness.documents import Passage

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
        translate: Callable[[Sequence[Passage]], Future[list[dict[str, Any]]]],
        most_kept: int = 20_000_000,
        most_waiting: int = 10_000_000,
    ) -> None:
        self._translate = translate
        self._room, self._most_waiting = most_kept, most_waiting
        self._kept: OrderedDict[Passage, Outcome] = OrderedDict()
        self._waiting: dict[Passage, asyncio.Task[dict[Passage, Outcome]]] = {}

    async def outcomes(self, passages: Iterable[Passage]) -> dict[Passage, Outcome]:
        """The work goes on if the caller is cancelled, because a client that hung up resends."""
        wanted = dict.fromkeys(passages)
        found = {passage: self._kept[passage] for passage in wanted if passage in self._kept}
        for passage in found:
            self._kept.move_to_end(passage)
        if new := [
            passage for passage in wanted if passage not in found and passage not in self._waiting
        ]:
            if self._waiting and _size(*self._waiting, *new) > self._most_waiting:
                raise Busy
            self._waiting |= dict.fromkeys(new, asyncio.create_task(self._work(new)))
        for task in {self._waiting[passage] for passage in wanted if passage not in found}:
            found |= await asyncio.shield(task)
        return {passage: found[passage] for passage in wanted}

    async def _work(self, passages: list[Passage]) -> dict[Passage, Outcome]:
        try:
            results = await asyncio.wrap_future(self._translate(passages))
            done = dict(zip(passages, map(Outcome.of, results), strict=True))
        except Exception as error:  # such as a method that will not start again
            done = dict.fromkeys(passages, Outcome("", str(error) or repr(error), is_fault=True))
        finally:
            for passage in passages:
                del self._waiting[passage]
        for passage, outcome in done.items():
            if not outcome.error:
                self._kept[passage] = outcome
                self._room -= _size(passage) + len(outcome.text)
        while self._room < 0:
            passage, outcome = self._kept.popitem(last=False)
            self._room += _size(passage) + len(outcome.text)
        return done


def _size(*passages: Passage) -> int:
    return sum(len(passage.text) + _OVERHEAD for passage in passages)
