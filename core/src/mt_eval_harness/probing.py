"""Asking a system about a few entries, to learn whether it is the one that made stored outputs."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

__all__ = ["PROBED", "answers_alike", "spread"]

T = TypeVar("T")
PROBED = 5
"""How many entries are enough."""
_MARGIN = 1.5


def spread(items: Sequence[T], count: int = PROBED) -> list[T]:
    """So many of them, from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[n * (len(items) - 1) // max(1, count - 1)] for n in range(count)]


async def answers_alike(
    stored: Sequence[str], ask: Callable[[], Awaitable[Sequence[str | None]]], samples: bool = False
) -> bool | None:
    """None if it gives no answer. `ask` gives None for each entry that fails.

    A system whose answers vary is the same if they are about as near the stored ones as they are
    to each other. If it `samples`, and they vary at all, nothing can be held against it.
    """
    first = await ask()
    if all(answer is None for answer in first):
        return None
    if not (gap := _distance(stored, first)):
        return True
    noise = _distance(first, await ask())
    return bool(noise) and (samples or gap <= _MARGIN * noise)


def _distance(ones: Sequence[str | None], others: Sequence[str | None]) -> int:
    from rapidfuzz.distance import Indel

    pairs = zip(ones, others, strict=True)
    return sum(Indel.distance(a, b) for a, b in pairs if a is not None and b is not None)
