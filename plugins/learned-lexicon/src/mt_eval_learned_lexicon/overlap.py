"""How many of a phrase's n-grams the true translation can be expected to contain."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mt_eval_learned_lexicon.align import Floats
from mt_eval_learned_lexicon.phrases import Phrase
from mt_eval_learned_lexicon.text import LONGEST_WORD

ORDER = 6
WORD_WORTH = 8.0  # a whole word or word pair, in letter n-grams
REPEATS = 8  # past this many copies, an n-gram is taken to occur just as often as expected
BUCKETS = 1 << 20


@lru_cache(50_000)
def _grams(phrase: Phrase) -> NDArray[np.int32]:
    """Three rows: each n-gram's hash, its number of earlier copies, and whether it is of words."""
    text = "".join(word[:LONGEST_WORD] for word in phrase)
    words = [f" {word}" for word in phrase] + [f" {a} {b}" for a, b in pairwise(phrase)]
    grams = [*map(text.__getitem__, _slices(len(text))), *words]
    # Python's own string hash differs from one process to the next.
    hashes = np.fromiter(map(crc32, map(str.encode, grams)), np.int64, len(grams)) % BUCKETS
    order = hashes.argsort(kind="stable")
    rows = np.zeros((3, len(grams)), np.int32)
    rows[0] = hashes
    rows[1, order] = np.arange(len(grams)) - hashes[order].searchsorted(hashes[order])
    rows[2, len(grams) - len(words) :] = 1
    return rows


@lru_cache(400)
def _slices(size: int) -> list[slice]:
    return [slice(i, i + n) for n in range(1, ORDER + 1) for i in range(size - n + 1)]


def gram_rates(words: Sequence[tuple[str, int]]) -> Floats:
    """Each hashed n-gram's count in the average word, given words and their counts."""
    hashes = [_grams((word,))[0] for word, _ in words]
    counts = np.array([count for _, count in words])
    weights = np.repeat(counts / counts.sum(), [len(h) for h in hashes])
    return np.bincount(np.concatenate(hashes), weights, BUCKETS).astype(float)


class Overlap:
    """Expected matches for one sentence's phrases, which are known by their index.

    The true translation is taken to hold each phrase as often as `chances` says, and `other_words`
    more words with the n-gram `rates` of the language. An n-gram matches only as often as it
    occurs there, so a phrase is worth less once others with its n-grams are in use.
    """

    def __init__(
        self, phrases: Sequence[Phrase], chances: Sequence[float], rates: Floats, other_words: float
    ) -> None:
        grams = [_grams(phrase) for phrase in phrases]
        sizes = [g.shape[1] for g in grams]
        hashes, self._copies, is_word = np.concatenate(grams, axis=1)
        # One sort of each hash with its place is much faster than np.unique.
        ordered = np.sort(hashes.astype(np.int64) << 32 | np.arange(len(hashes)))
        is_new = np.diff(ordered >> 32, prepend=-1) > 0
        distinct, self._gram = (ordered >> 32)[is_new], np.empty(len(hashes), np.intp)
        self._gram[ordered & 0xFFFFFFFF] = is_new.cumsum() - 1
        self._offsets = list(accumulate(sizes, initial=0))
        self._worth = np.where(is_word, WORD_WORTH, 1.0)
        self._used = np.zeros(len(distinct), np.intp)
        mean = np.bincount(self._gram, np.repeat(chances, sizes)) + other_words * rates[distinct]
        self._mean = mean
        # Row k is the Poisson chance of more than k copies.
        self._more_than = np.zeros((REPEATS, len(distinct)))
        exactly = np.exp(-mean)
        more = 1 - exactly
        for k in range(REPEATS):
            self._more_than[k] = more
            exactly *= mean / (k + 1)
            more -= exactly

    def gains(self, phrases: range) -> list[float]:
        """What each of `phrases` would add to those in use."""
        start, *others, end = self._offsets[phrases.start : phrases.stop + 1]
        gram = self._gram[start:end]
        copies = self._used[gram] + self._copies[start:end]
        if copies.max() < REPEATS:
            matches = self._more_than[copies, gram]
        else:
            chance = self._more_than[np.minimum(copies, REPEATS - 1), gram]
            matches = np.where(copies < REPEATS, chance, self._mean[gram] > copies)
        starts = [0, *[offset - start for offset in others]]
        gains: list[float] = np.add.reduceat(matches * self._worth[start:end], starts).tolist()
        return gains

    def use(self, phrase: int, times: int) -> None:
        """Put a phrase in use, or with negative `times` take it out."""
        np.add.at(self._used, self._gram[self._offsets[phrase] : self._offsets[phrase + 1]], times)
