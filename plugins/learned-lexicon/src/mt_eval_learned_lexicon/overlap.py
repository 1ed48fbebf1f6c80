"""How many of a phrase's n-grams the true translation can be expected to contain."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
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
    letters = [text[i : i + n] for n in range(1, ORDER + 1) for i in range(len(text) - n + 1)]
    words = [f" {word}" for word in phrase] + [f" {a} {b}" for a, b in pairwise(phrase)]
    # Python's own string hash differs from one process to the next.
    hashes = [crc32(gram.encode()) % BUCKETS for gram in letters + words]
    seen: dict[int, int] = {}
    copies = []
    for gram in hashes:
        seen[gram] = seen.get(gram, -1) + 1
        copies.append(seen[gram])
    return np.array([hashes, copies, [0] * len(letters) + [1] * len(words)], np.int32)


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
        distinct, self._gram = np.unique(hashes, return_inverse=True)
        self._offsets = np.cumsum([0, *sizes])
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
        offsets = self._offsets[phrases.start : phrases.stop + 1]
        part = slice(offsets[0], offsets[-1])
        gram = self._gram[part]
        copies = self._used[gram] + self._copies[part]
        chance = self._more_than[np.minimum(copies, REPEATS - 1), gram]
        matches = np.where(copies < REPEATS, chance, self._mean[gram] > copies) * self._worth[part]
        gains: list[float] = np.add.reduceat(matches, offsets[:-1] - offsets[0]).tolist()
        return gains

    def use(self, phrase: int, times: int) -> None:
        """Put a phrase in use, or with negative `times` take it out."""
        np.add.at(self._used, self._gram[self._offsets[phrase] : self._offsets[phrase + 1]], times)
