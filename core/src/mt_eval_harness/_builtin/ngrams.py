"""Counting the n-grams that outputs share with their references, many segments at a time."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Group = Sequence[str | Sequence[int]]
"""An output and then its references, each a string of characters or of numbered tokens."""

_CHUNK = 16_000  # tokens at a time: small enough to sort within the processor's cache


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


class Splitter(dict[str, Sequence[int]]):
    """Texts as numbered tokens. Each distinct word is tokenised once."""

    def __init__(self, tokenize: Callable[[str], Sequence[str]]) -> None:
        self._tokenize = tokenize
        self._number = defaultdict[str, int](itertools.count().__next__).__getitem__

    def __missing__(self, word: str) -> Sequence[int]:
        self[word] = found = tuple(map(self._number, self._tokenize(word)))
        return found

    def __call__(self, words: Sequence[str]) -> list[int]:
        return list(chain.from_iterable(map(self.__getitem__, words)))


def _tokens(texts: list[Any], size: int) -> Integers:
    if isinstance(texts[0], str):
        data = "".join(texts).encode("utf-32-le", "surrogatepass")
        return np.frombuffer(data, "<u4").astype(np.int64)
    return np.fromiter(chain.from_iterable(texts), np.int64, size)


def _sorted(keys: Integers, start: Integers, size: int) -> tuple[Integers, Integers]:
    """Both in the keys' order. Packed into one number, they sort several times faster."""
    bits = size.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = keys.argsort()
        return keys[order], start[order]
    packed = np.sort(keys << bits | start)
    return packed >> bits, packed & ((1 << bits) - 1)


def _count(groups: Sequence[Group], orders: int) -> tuple[Integers, Integers, Integers]:
    """Rank each order's n-grams within their segment, and extend only those that matched."""
    size, texts = len(groups[0]), list(chain.from_iterable(groups))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    tokens = _tokens(texts, int(lengths.sum()))
    segment_of, side_of = (
        np.repeat(part, lengths) for part in np.divmod(np.arange(len(texts)), size)
    )
    start = np.arange(len(tokens))
    room = np.repeat(np.cumsum(lengths), lengths) - start
    rank, base = segment_of, tokens.max(initial=0) + 1
    matches = np.zeros((len(groups), size - 1, orders), np.int64)
    clipped = np.zeros((len(groups), orders), np.int64)
    for order in range(orders):
        keys, start = _sorted(rank * base + tokens[order:][start], start, len(tokens))
        is_first = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
        rank, owner = np.cumsum(is_first) - 1, segment_of[start.compress(is_first)]
        seen = np.bincount(side_of[start] * len(owner) + rank, minlength=size * len(owner))
        seen = seen.reshape(size, len(owner))
        shared = np.minimum(seen[0], seen[1:])
        for reference, times in enumerate(shared):
            matches[:, reference, order] = np.bincount(owner, times, len(groups))
        best = shared.max(axis=0)
        clipped[:, order] = np.bincount(owner, best, len(groups))
        keep = np.flatnonzero((best[rank] > 0) & (room[start] > order + 1))
        start, rank = start[keep], rank[keep]
    return lengths.reshape(-1, size), matches, clipped
