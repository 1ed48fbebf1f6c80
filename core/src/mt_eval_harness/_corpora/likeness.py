"""Finding, among many texts, those that are nearly a given one or stand inside it.

The work for one text is bounded however many there are, so a whole check takes linear time.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from rapidfuzz import fuzz, process

from mt_eval_harness.text import nfc, pattern, visible

NEAR = 90  # per cent of letters in common
SHORTEST_NEAR = 15  # letters; below this, one changed letter makes another sentence
_FEW = 3000  # texts; up to here, each is compared with all
_CANDIDATES = 60
_NEIGHBOURS = 3


def tokens(text: str, unspaced: bool) -> list[str]:
    words = pattern(r"[\p{L}\p{M}\p{N}]+").findall(nfc(visible(text).casefold()))
    return [w[n : n + 2] for w in words for n in range(max(1, len(w) - 1))] if unspaced else words


def digits(key: str) -> list[str]:
    return re.findall(r"\d+", key)


class Near:
    """Texts by their words, so that a sentence is compared only with those that share rare ones."""

    def __init__(self, match_keys: Mapping[str, str], unspaced: bool) -> None:
        self._unspaced = unspaced
        by_key = {key: text for text, key in match_keys.items()}
        self._by_feature = defaultdict(list)
        for key, text in by_key.items():
            for feature in self._features(text):
                self._by_feature[feature].append(key)
        self._forwards = sorted(by_key)
        self._backwards = sorted(key[::-1] for key in by_key)

    def _features(self, text: str) -> list[str]:
        words = tokens(text, self._unspaced)
        return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))

    def candidates(self, text: str, key: str) -> set[str]:
        """Those with its rarest words and pairs of words, or most of its start or of its end.

        The last two serve where sentences follow a few patterns, and no word is rare.
        """
        found: set[str] = set()
        for keys in sorted(filter(None, map(self._by_feature.get, self._features(text))), key=len):
            if len(found) + len(keys) > _CANDIDATES:
                break
            found.update(keys)
        for keys, step in (self._forwards, 1), (self._backwards, -1):
            at = bisect_left(keys, key[::step])
            found.update(k[::step] for k in keys[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1])
        return found

    def like(self, text: str, key: str) -> Iterator[str]:
        """The keys of those that are nearly the text, and have its numbers."""
        if len(key) >= SHORTEST_NEAR:
            is_few = len(self._forwards) <= _FEW
            others = self._forwards if is_few else list(self.candidates(text, key))
            near = process.extract(key, others, scorer=fuzz.ratio, score_cutoff=NEAR, limit=None)
            yield from (other for other, _, _ in near if digits(other) == digits(key))


class Inside:
    """Keys of at least `shortest` letters, by their start."""

    def __init__(self, keys: Collection[str], shortest: int) -> None:
        self._keys, self._shortest = keys, shortest
        self._lengths = defaultdict(set)
        for key in keys:
            if len(key) >= shortest:
                self._lengths[key[:shortest]].add(len(key))

    def of(self, text: str) -> Iterator[tuple[int, str]]:
        """Each that stands in the text, with where it starts."""
        size, lengths = self._shortest, self._lengths
        for start in [n for n in range(len(text) - size + 1) if text[n : n + size] in lengths]:
            for length in lengths[text[start : start + size]]:
                if len(part := text[start : start + length]) == length and part in self._keys:
                    yield start, part
