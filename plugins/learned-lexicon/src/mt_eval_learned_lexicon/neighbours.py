"""Which target words stand next to each other, and the small words that a language puts between."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mt_eval_learned_lexicon.align import Links, Side
from mt_eval_learned_lexicon.decode import Choice
from mt_eval_learned_lexicon.language import EDGE
from mt_eval_learned_lexicon.text import is_number

PRIOR = 3.0  # the word order's own guess counts as this many sentences with both words
COMMON_COUNT, COMMON_SHARE = 10, 0.003  # the least that a small word has of the text
OWN_MEANING = 0.6  # a word that is linked to the source more firmly than this is never added
DOUBT = 2.0
WORTH = 0.36  # what an added word must gain, in word pairs
SHORTFALL = 0.5  # how much less it must gain in a translation that has no words yet


class Neighbours:
    def __init__(self, target: Side, links: Links) -> None:
        keys = [target.vocabulary[word] for word in target.tokens.tolist()]
        spans = zip(target.starts.tolist(), target.lengths.tolist(), strict=True)
        sentences = [[EDGE, *keys[start : start + size], EDGE] for start, size in spans]
        self._pairs = Counter(pair for sentence in sentences for pair in pairwise(sentence))
        self._counts = Counter(dict(zip(target.vocabulary, target.counts.tolist(), strict=True)))
        self._counts[EDGE] = len(sentences)
        small = _small_words(target, links)
        self._after: dict[str | None, dict[str, float]] = defaultdict(dict)
        self._before: dict[str | None, dict[str, float]] = defaultdict(dict)
        for (a, b), count in self._pairs.items():
            if b in small:
                self._after[a][b] = count / (self._counts[a] + DOUBT)
            if a in small:
                self._before[b][a] = count / (self._counts[b] + DOUBT)

    def adjacent(self, a: str, b: str, guess: float) -> float:
        """The chance that `b` directly follows `a` in a sentence that has both."""
        count, first, second = self._pairs.get((a, b), 0), self._counts[a], self._counts[b]
        together = min(first * second / self._counts[EDGE], first, second)
        return (count + PRIOR * guess) / (max(count, together) + PRIOR)

    def filled(self, clauses: Sequence[Sequence[Choice]], words: float) -> list[list[Choice]]:
        """With articles, particles and the like, which no source word stands for.

        `words` is how many a translation of that source usually has.
        """
        offers = []
        for n, clause in enumerate(clauses):
            lefts = [None if n else EDGE, *(choice.phrase[-1] for choice in clause)]
            rights = [*(choice.phrase[0] for choice in clause), None if clauses[n + 1 :] else EDGE]
            for at, (left, right) in enumerate(zip(lefts, rights, strict=True)):
                offers.append((*self._best_between(left, right), n, at))
        missing = words - sum(len(choice.phrase) for clause in clauses for choice in clause)
        added: list[tuple[int, int, str]] = []
        for gain, word, n, at in sorted(offers, reverse=True):
            if word and gain > WORTH - SHORTFALL * (missing - len(added)) / (words + 2):
                added.append((n, at, word))
        filled = list(map(list, clauses))
        for n, at, word in sorted(added, reverse=True):
            beside = clauses[n][min(at, len(clauses[n]) - 1)]
            filled[n].insert(at, beside._replace(phrase=(word,)))
        return filled

    def _best_between(self, left: str | None, right: str | None) -> tuple[float, str]:
        """None stands for a punctuation mark."""
        after, before = self._after.get(left, {}), self._before.get(right, {})
        words = (after.keys() | before.keys()) - {left, right}
        gain, word = max(((after.get(w, 0) + before.get(w, 0), w) for w in words), default=(0, ""))
        if left is not None and right is not None:  # they are no pair any more
            gain -= sum(self._pairs[left, right] / (self._counts[w] + DOUBT) for w in (left, right))
        return gain, word


def _small_words(target: Side, links: Links) -> set[str]:
    firmest = np.zeros(len(target.tokens))
    np.maximum.at(firmest, links.target, links.mutual)
    firmness = np.bincount(target.tokens, firmest) / target.counts
    is_common = target.counts >= max(COMMON_COUNT, COMMON_SHARE * len(target.tokens))
    found = np.flatnonzero(is_common & (firmness < OWN_MEANING)).tolist()
    return {key for word in found if not is_number(key := target.vocabulary[word])}
