"""What a source word translates to, backing off to look-alikes when it is rare or unseen."""

from collections import defaultdict
from collections.abc import Container
from functools import lru_cache

import numpy as np

from mt_eval_learned_lexicon.align import Links, Side
from mt_eval_learned_lexicon.similar import SimilarWords
from mt_eval_learned_lexicon.text import is_number

BACK_OFF = 0.6  # the look-alikes together count as this many uses of the word itself
LOOK_ALIKES = 12
SHARPNESS = 2.5  # favours the closest look-alikes
DOUBT = 0.08  # holds back when even the closest is far off
KEPT = 18
KNOWN, RIVALS = 0.5, 4  # a word is known if so few translations have that much of its uses
BORROWING = 3.0  # a word that is carried over also shares letters with a respelt loan
SELDOM = 0.05
RELATIVE = 0.5  # how far a close look-alike speaks against a loan


class Lexicon:
    """Expected counts of target words for each use of a source word."""

    def __init__(
        self, source: Side, target: Side, links: Links, similar: SimilarWords, plain: Container[str]
    ) -> None:
        """`plain` has the source words that are no names."""
        self._source, self._target, self._similar = source, target, similar
        size = len(target.vocabulary)
        pairs, pair = np.unique(
            source.tokens[links.source] * size + target.tokens[links.target], return_inverse=True
        )
        rows, words = np.divmod(pairs, size)
        rates = np.bincount(pair, links.share) / source.counts[rows]
        order = np.lexsort((-rates, rows))
        self._words, self._rates = words[order], rates[order]
        self._starts = np.searchsorted(rows, np.arange(len(source.vocabulary) + 1))
        self._borrowing = min(1.0, BORROWING * _share_carried_over(source, target, links, plain))
        self.translations = lru_cache(50_000)(self._translations)

    def count(self, key: str) -> int:
        """How often the source word was seen in training."""
        word = self._source.ids.get(key)
        return 0 if word is None else int(self._source.counts[word])

    def knows(self, key: str) -> bool:
        """Whether training has settled on a few translations of that very word."""
        best = self.translations(key)[:RIVALS]
        return self.count(key) > 0 and sum(rate for _, rate in best) >= KNOWN

    def likeness(self, key: str) -> float:
        """How much the closest known source word looks like `key`, from 0 to 1."""
        return max((likeness for _, likeness in self._similar(key, 1)), default=0.0)

    def _translations(self, key: str) -> list[tuple[str, float]]:
        """With their expected counts, best first. An unseen word may stand for itself."""
        own, count = self._source.ids.get(key), self.count(key)
        trust = count / (count + BACK_OFF)
        alike = {
            word: likeness**SHARPNESS * min(int(self._source.counts[word]), 9) ** 0.5
            for word, likeness in self._similar(key, LOOK_ALIKES)
            if word != own
        }
        scale = (1 - trust) / (sum(alike.values()) + DOUBT)
        weights = {word: weight * scale for word, weight in alike.items()}
        if own is not None:
            weights[own] = trust
        rates: defaultdict[int, float] = defaultdict(float)
        for word, weight in weights.items():
            start = self._starts[word]
            row = slice(start, min(start + KEPT, self._starts[word + 1]))
            for t, rate in zip(self._words[row].tolist(), self._rates[row].tolist(), strict=True):
                rates[t] += weight * rate
        best = sorted(rates.items(), key=lambda item: -item[1])[:KEPT]
        words = [(self._target.vocabulary[t], rate) for t, rate in best]
        if own is None and self._borrowing >= SELDOM:
            share = self._borrowing * (1 - RELATIVE * self.likeness(key))
            others = [(word, rate * (1 - share)) for word, rate in words if word != key]
            words = sorted([(key, share + dict(words).get(key, 0)), *others], key=lambda w: -w[1])
        # A stray number would read as a fact, so it takes strong evidence.
        return [(word, rate) for word, rate in words if rate > 0.5 or not is_number(word)]


def _share_carried_over(source: Side, target: Side, links: Links, plain: Container[str]) -> float:
    """Of the words that were seen once, and so tell most about those that were never seen."""
    same = np.array([target.ids.get(key, -1) for key in source.vocabulary])
    kept = links.source[same[source.tokens[links.source]] == target.tokens[links.target]]
    is_word = np.array([key in plain and not is_number(key) for key in source.vocabulary])
    is_rare = ((source.counts == 1) & is_word)[source.tokens]
    return float(is_rare[np.unique(kept)].sum() / (is_rare.sum() + 10))
