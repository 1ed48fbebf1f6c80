"""Counting the n-grams that outputs share with their references, many segments at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Group = Sequence[Sequence[str]]
"""An output and then its references, each a string of characters or a list of words."""

_CHUNK = 50_000  # tokens at a time: small enough to sort within the processor's cache


@attrs.frozen
class Counts:
    """For segments with the same number of references."""

    lengths: Integers
    """[segment, text]; text 0 is the output."""
    matches: Integers
    """[segment, reference, order], against each reference alone."""
    clipped: Integers
    """[segment, order], where each n-gram may use the reference that has it most."""

    def totals(self) -> Integers:
        """[segment, text, order]: how many n-grams each text has."""
        totals: Integers = self.lengths[:, :, None] - np.arange(self.clipped.shape[1])
        return totals.clip(0)


def by_reference_count(
    groups: Sequence[Any], width: int, rows: Callable[[list[Any]], Integers]
) -> Integers:
    """Apply `rows` to groups of one size at a time, and put the rows back in order."""
    result = np.zeros((len(groups), width), np.int64)
    sizes = np.array([len(group) for group in groups])
    for size in set(sizes.tolist()):
        chosen = np.flatnonzero(sizes == size)
        result[chosen] = rows([groups[index] for index in chosen.tolist()])
    return result


def count(groups: Sequence[Group], orders: int) -> Counts:
    parts = [_count(chunk, orders) for chunk in _chunks(groups)]
    return Counts(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _chunks(groups: Sequence[Group]) -> Iterator[Sequence[Group]]:
    start = size = 0
    for end, group in enumerate(groups, 1):
        size += sum(map(len, group))
        if size >= _CHUNK or end == len(groups):
            yield groups[start:end]
            start, size = end, 0


def _tokens(texts: list[Any]) -> Integers:
    if isinstance(texts[0], str):
        data = "".join(texts).encode("utf-32-le", "surrogatepass")
        return np.frombuffer(data, "<u4").astype(np.int64)
    tokens = list(chain.from_iterable(texts))
    numbers = {token: number for number, token in enumerate(set(tokens))}
    return np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))


def _count(groups: Sequence[Group], orders: int) -> tuple[Integers, Integers, Integers]:
    """Rank each order's n-grams within their segment, and extend only those that matched."""
    size, texts = len(groups[0]), list(chain.from_iterable(groups))
    lengths = np.array([len(text) for text in texts], np.int64)
    tokens = _tokens(texts)
    text_of = np.repeat(np.arange(len(texts)), lengths)
    segment_of, side_of = np.divmod(text_of, size)
    start = np.arange(len(tokens))
    room = np.cumsum(lengths)[text_of] - start
    rank, base = segment_of, tokens.max(initial=0) + 1
    matches = np.zeros((len(groups), size - 1, orders), np.int64)
    clipped = np.zeros((len(groups), orders), np.int64)
    for order in range(orders):
        grams, rank = np.unique(rank * base + tokens[start + order], return_inverse=True)
        owner = np.empty(len(grams), np.int64)
        owner[rank] = segment_of[start]
        seen = np.bincount(side_of[start] * len(grams) + rank, minlength=size * len(grams))
        seen = seen.reshape(size, len(grams))
        shared = np.minimum(seen[0], seen[1:])
        for reference, times in enumerate(shared):
            matches[:, reference, order] = np.bincount(owner, times, len(groups))
        best = shared.max(axis=0)
        clipped[:, order] = np.bincount(owner, best, len(groups))
        keep = (best[rank] > 0) & (room[start] > order + 1)
        start, rank = start[keep], rank[keep]
    return lengths.reshape(-1, size), matches, clipped
