"""Cached replies of a system that may have changed unseen, such as a program or a local server."""

import asyncio
import secrets
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from mt_eval_harness.probing import PROBED, answers_alike, spread

__all__ = ["Probe"]

Reply = Mapping[str, Any]


class Probe:
    """Each reply is stored with its run's `stamp`. A few of each other run's are asked again.

    Give a `stamp` if something shows which system this is. Its replies then need no probe.
    """

    stamp: str

    def __init__(self, stamp: str | None = None) -> None:
        self.stamp = stamp or secrets.token_hex(8)
        self._agreed: Counter[str | None] = Counter({self.stamp: PROBED})
        self._refuted: set[str | None] = set()
        self._turn = asyncio.Lock()

    async def doubted(
        self,
        cached: Mapping[str, Reply],
        ask: Callable[[Sequence[str]], Awaitable[Sequence[str | None]]],
    ) -> set[str]:
        """The keys whose replies must not be used. `ask` gives new texts for keys, uncached."""
        by_run = defaultdict(list)
        for key, reply in cached.items():
            by_run[reply.get("stamp")].append(key)
        doubted = set()
        for stamp, keys in by_run.items():
            async with self._turn:
                is_same: bool | None = stamp not in self._refuted
                if is_same and self._agreed[stamp] < PROBED:
                    sample = spread(keys, PROBED - self._agreed[stamp])
                    stored = [cached[key]["text"] for key in sample]
                    is_same = await answers_alike(stored, partial(ask, sample))
                    self._agreed[stamp] += len(sample) if is_same else 0
                if not is_same:
                    self._refuted.add(stamp)
                    doubted.update(keys)
        return doubted
