"""Guess which dictionary words a source word is a form of, without an analyser."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from mt_eval_dictionary_boost.words import may_inflect, shared

STEM = 3
ENDING = 4
SAMPLE = 20_000  # words that are enough to show a language's common endings
# An ending is common if it turns this many headwords, and this share of all, into others.
COMMON_COUNT = 5
COMMON_SHARE = 0.001
GUESSES = 4


class Forms:
    """The words of a dictionary's source side, and the endings that are common among them."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._known = set(vocabulary)
        self._sorted = sorted(self._known)
        sample = self._sorted[:: 1 + len(self._sorted) // SAMPLE]
        endings = Counter(
            word[-size:]
            for word in sample
            for size in range(1, min(ENDING, len(word) - STEM) + 1)
            if word[:-size] in self._known
        )
        least = max(COMMON_COUNT, COMMON_SHARE * len(sample))
        self._common = {e for e, count in endings.items() if count >= least and e.isalpha()}
        self.bases = lru_cache(100_000)(self._bases)

    def _bases(self, word: str) -> list[tuple[int, str]]:
        """The likeliest dictionary words behind `word`, each after its cost: 0 for itself."""
        found = [(0, word)] if word in self._known else []
        start = word[: max(STEM, len(word) - ENDING - 1)]
        if len(start) >= STEM:
            last = bisect_left(self._sorted, start + "\U0010ffff")
            for base in self._sorted[bisect_left(self._sorted, start) : last]:
                if len(base) > len(word) + 1 or not word.startswith(base[:-2]):
                    continue
                stem = shared(word, base)
                lost, ending = len(base) - stem, word[stem:]
                common = ending in self._common
                if may_inflect(word, base, ENDING) or (common and lost <= (len(ending) < stem)):
                    found.append((2 * lost + len(ending) + (0 if common else 1), base))
        return sorted(found)[:GUESSES]
