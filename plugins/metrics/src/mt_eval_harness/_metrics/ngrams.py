"""Counting the n-grams that outputs share with their references, many segments at a time."""

import codecs
import itertools
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Group = Sequence[bytes]
"""An output and then its references, each as a row of numbered tokens."""

_TOKEN = np.dtype("<u4")
_CHUNK = 24_000  # tokens at a time: small enough to sort within the processor's cache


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
        if size >= _CHUNK * _TOKEN.itemsize or end == len(groups):
            yield groups[start:end]
            start, size = end, 0


def characters(text: str) -> bytes:
    """Its characters as tokens, without the spaces."""
    # Only the plain space is both a space and printable.
    text = text.replace(" ", "") if text.isprintable() else "".join(text.split())
    return codecs.utf_32_le_encode(text, "surrogatepass")[0]


class Numbering(dict[str, bytes]):
    """The numbered tokens of each word, which is tokenised only once."""

    def __init__(self, tokenize: Callable[[str], Sequence[str]]) -> None:
        self._tokenize = tokenize
        numbers = map(struct.Struct("<I").pack, itertools.count())
        self._number = defaultdict[str, bytes](numbers.__next__).__getitem__

    def __missing__(self, word: str) -> bytes:
        self[word] = found = b"".join(map(self._number, self._tokenize(word)))
        return found

    def of_words(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, text.split()))


def _count(groups: Sequence[Group], orders: int) -> tuple[Integers, Integers, Integers]:
    """Each token's segment and the n-gram that starts there are packed into one number.

    One sort then brings equal n-grams together, for as many orders as that number has room for.
    """
    sides = len(groups[0])
    lengths, tokens = _tokens(groups)
    keys, side_of = (np.repeat(n, lengths + 1) for n in np.divmod(np.arange(len(lengths)), sides))
    lengths = lengths.reshape(-1, sides)
    starts = np.append(0, np.cumsum(lengths.sum(axis=1) + sides)[:-1])
    bits, side_bits = int(tokens.max()).bit_length(), (sides - 1).bit_length()
    tokens = np.append(tokens, np.zeros(orders, np.int64))
    matches: list[Integers] = []
    while len(matches) < orders:
        if matches:
            keys = np.unique(keys, return_inverse=True)[1]  # the same order, in fewer bits
        room = (63 - side_bits - int(keys.max()).bit_length()) // bits
        packed = range(len(matches), min(len(matches) + room, orders))
        for order in packed:
            keys = keys << bits | tokens[order : order + len(keys)]
        ordered = np.sort(keys << side_bits | side_of)
        shifts = [side_bits + bits * (packed[-1] - order) for order in packed]
        matches += _matches(ordered, shifts, sides, starts)
    found = np.array(matches).transpose(2, 1, 0)
    return lengths, found[:, : sides - 1], found[:, -1]


def _tokens(groups: Sequence[Group]) -> tuple[Integers, Integers]:
    """Each text's length, and all the tokens in a row, under the smallest numbers.

    A text ends in its side's own number, so that no n-gram matches past its end.
    """
    texts = list(chain.from_iterable(groups))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts)) // _TOKEN.itemsize
    given = np.frombuffer(bytes(_TOKEN.itemsize).join([*texts, b""]), _TOKEN).astype(np.int64)
    is_used = np.zeros(given.max() + 1, bool)
    is_used[given] = True
    tokens = (np.cumsum(is_used) + len(groups[0]) - 1)[given]
    tokens[np.cumsum(lengths + 1) - 1] = np.arange(len(texts)) % len(groups[0])
    return lengths, tokens


def _matches(
    ordered: Integers, shifts: Sequence[int], sides: int, starts: Integers
) -> Iterator[Integers]:
    """For each order, [reference, segment]; and with several references, a line for them all.

    Without its last `shift` bits, a key is an n-gram of that order. `starts` are the segments'.
    """
    side_of = ordered & ((1 << (sides - 1).bit_length()) - 1)
    before = np.zeros((sides, len(ordered) + 1), np.int32)
    for side in range(sides):
        np.cumsum(side_of == side, dtype=np.int32, out=before[side, 1:])
    changed = np.full(len(ordered) + 1, np.iinfo(np.int64).max)
    np.bitwise_xor(ordered[1:], ordered[:-1], out=changed[1:-1])
    for shift in shifts:
        bounds = np.flatnonzero(changed >= 1 << shift)
        seen = np.diff(before.take(bounds, axis=1))
        shared = np.minimum(seen[0], seen[1:])
        if sides > 2:
            shared = np.vstack([shared, shared.max(axis=0)])
        yield np.add.reduceat(shared, bounds.searchsorted(starts), axis=1, dtype=np.int64)
