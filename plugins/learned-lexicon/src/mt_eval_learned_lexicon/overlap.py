"""How many of a phrase's n-grams the true translation can be expected to contain."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np

from mt_eval_learned_lexicon.arrays import Floats, Ints, numbered, ranges, run_starts, sorted_order
from mt_eval_learned_lexicon.phrases import Phrase
from mt_eval_learned_lexicon.text import LONGEST_WORD

ORDER = 6
WORD_WORTH = 8.0  # a whole word or word pair, in letter n-grams
REPEATS = 8  # past this many copies, an n-gram is taken to occur just as often as expected
BUCKETS = 1 << 20


@lru_cache(50_000)
def _hashes(phrase: Phrase) -> bytes:
    """Of its n-grams of letters, and then of words. Python's own differ between processes."""
    letters = [letter.encode() for word in phrase for letter in word[:LONGEST_WORD]]
    hashes = array("I", latest := list(map(crc32, letters)))
    for size in range(1, ORDER):
        # A checksum can be carried on, so each n-gram's follows from that of its start.
        hashes.fromlist(latest := list(map(crc32, letters[size:], latest)))
    hashes.fromlist([crc32(f" {word}".encode()) for word in phrase])
    hashes.fromlist([crc32(f" {a} {b}".encode()) for a, b in pairwise(phrase)])
    return hashes.tobytes()


def _grams(phrases: Iterable[Phrase]) -> tuple[Ints, Ints]:
    """The hashed n-grams of all the phrases in a row, and how many each phrase has."""
    parts = list(map(_hashes, phrases))
    hashes = np.frombuffer(b"".join(parts), np.uintc)
    sizes = np.fromiter(map(len, parts), np.intp, len(parts)) // hashes.itemsize
    return hashes.astype(np.intp) & (BUCKETS - 1), sizes


def gram_rates(words: Sequence[tuple[str, int]]) -> Floats:
    """Each hashed n-gram's count in the average word, given words and their counts."""
    grams, sizes = _grams((word,) for word, _ in words)
    counts = np.array([count for _, count in words])
    return np.bincount(grams, np.repeat(counts / counts.sum(), sizes), BUCKETS).astype(float)


class Overlap:
    """Expected matches for one sentence's `options`, which are known by their index.

    The true translation is taken to hold each phrase as often as `chances` says, and `other_words`
    more words with the n-gram `rates` of the language. An n-gram matches only as often as it
    occurs there, so a phrase is worth less once others with its n-grams are in use.
    """

    def __init__(
        self,
        options: Sequence[Phrase],
        chances: Mapping[Phrase, float],
        rates: Floats,
        other_words: float,
    ) -> None:
        grams, sizes = _grams(options)
        ends, owner = sizes.cumsum(), np.arange(len(sizes)).repeat(sizes)
        self._offsets = [0, *ends.tolist()]
        letters_end = ends - [2 * len(phrase) - 1 for phrase in options]
        self._worth = np.where(np.arange(len(grams)) < letters_end[owner], 1.0, WORD_WORTH)
        distinct, self._gram = numbered(grams)
        self._copy = _earlier(self._gram * len(options) + owner)
        """How often its own phrase has already had each n-gram."""

        mean = _counts(distinct, chances) + other_words * rates[distinct]
        copies = np.bincount(self._gram)
        self._matches = _matches(mean, copies)
        self._next = copies.cumsum() - copies
        """For each distinct n-gram, where `_matches` has its first copy that is not in use."""

    def gains(self, options: range) -> list[float]:
        """What each of these would add to those in use."""
        start, *others, end = self._offsets[options.start : options.stop + 1]
        matches = self._matches[self._next[self._gram[start:end]] + self._copy[start:end]]
        starts = [0, *[offset - start for offset in others]]
        gains: list[float] = np.add.reduceat(matches * self._worth[start:end], starts).tolist()
        return gains

    def use(self, option: int, times: int) -> None:
        """Put an option in use, or with negative `times` take it out."""
        np.add.at(self._next, self._gram[self._offsets[option] : self._offsets[option + 1]], times)


def _earlier(values: Ints) -> Ints:
    """For each value, how often it has stood before."""
    order, ordered = sorted_order(values)
    places, found = np.arange(len(values)), np.empty_like(values)
    found[order] = places - np.maximum.accumulate(places * run_starts(ordered))
    return found


def _counts(distinct: Ints, chances: Mapping[Phrase, float]) -> Floats:
    """How often the phrases are expected to hold each of these n-grams. They hold them all."""
    grams, sizes = _grams(chances)
    everything, gram = numbered(grams)
    counts = np.bincount(gram, np.repeat(list(chances.values()), sizes))
    return counts[everything.searchsorted(distinct)].astype(float)


def _matches(mean: Floats, copies: Ints) -> Floats:
    """For each n-gram in turn and each of its copies, the chance that this copy is matched."""
    more_than = np.empty((REPEATS, len(mean)))  # row k is the Poisson chance of more than k
    exactly = np.exp(-mean)
    more = 1 - exactly
    for k in range(REPEATS):
        more_than[k] = more
        exactly *= mean / (k + 1)
        more -= exactly
    gram, copy = np.arange(len(mean)).repeat(copies), ranges(np.zeros_like(copies), copies)
    return np.where(copy < REPEATS, more_than[copy % REPEATS, gram], mean[gram] > copy)
