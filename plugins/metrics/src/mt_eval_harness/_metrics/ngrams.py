"""Counting the n-grams that outputs share with their references, many segments at a time."""

import codecs
import itertools
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise

import attrs
import numpy as np
from numpy.typing import NDArray

from mt_eval_harness.metrics import Segment

Integers = NDArray[np.int64]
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
    segments: Sequence[Segment], width: int, rows: Callable[[tuple[str, ...], int], Integers]
) -> Integers:
    """Apply `rows` to segments with one number of references at a time, and keep their order.

    It gets each output followed by its references, and the number of these sides.
    """
    result = np.zeros((len(segments), width), np.int64)
    sizes = np.array([len(segment.references) for segment in segments])
    for size in set(sizes.tolist()):
        chosen = np.flatnonzero(sizes == size)
        own = map(segments.__getitem__, chosen.tolist())
        texts = chain.from_iterable((s.predicted, *s.references) for s in own)
        result[chosen] = rows(tuple(texts), size + 1)
    return result


def count(texts: Sequence[bytes], sides: int, orders: int) -> Counts:
    """Each text is a row of numbered tokens."""
    ends = (
        np.fromiter(map(len, texts), np.int64, len(texts)).reshape(-1, sides).sum(axis=1).cumsum()
    )
    cuts = np.flatnonzero(np.diff(ends // (_CHUNK * _TOKEN.itemsize))) + 1
    bounds = pairwise([0, *(sides * cuts).tolist(), len(texts)])
    parts = [_count(texts[start:end], sides, orders) for start, end in bounds]
    return Counts(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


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


def _count(texts: Sequence[bytes], sides: int, orders: int) -> tuple[Integers, Integers, Integers]:
    """Each token's segment and the n-gram that starts there are packed into one number.

    One sort then brings equal n-grams together, for as many orders as that number has room for.
    """
    lengths, tokens = _tokens(texts, sides)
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


def _tokens(texts: Sequence[bytes], sides: int) -> tuple[Integers, Integers]:
    """Each text's length, and all the tokens in a row, under the smallest numbers.

    A text ends in its side's own number, so that no n-gram matches past its end.
    """
    lengths = np.fromiter(map(len, texts), np.int64, len(texts)) // _TOKEN.itemsize
    given = np.frombuffer(bytes(_TOKEN.itemsize).join([*texts, b""]), _TOKEN).astype(np.int64)
    is_used = np.zeros(given.max() + 1, bool)
    is_used[given] = True
    tokens = (np.cumsum(is_used) + sides - 1)[given]
    tokens[np.cumsum(lengths + 1) - 1] = np.arange(len(texts)) % sides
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
