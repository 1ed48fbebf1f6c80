"""Phrase pairs, read off the word alignment when they are first asked for."""

from collections import Counter
from functools import lru_cache

import numpy as np

from mt_eval_learned_lexicon.align import Links, Side
from mt_eval_learned_lexicon.arrays import Ints
from mt_eval_learned_lexicon.text import is_number

Phrase = tuple[str, ...]

SURE = 0.25  # weaker links neither join nor block a phrase pair
SAMPLE = 100  # uses read for a common phrase
KEPT = 6


class PhraseTable:
    """Translations of runs of source words, where no link crosses the edge of the pair."""

    def __init__(self, source: Side, target: Side, links: Links) -> None:
        self._source = source
        self._target_keys = [target.vocabulary[word] for word in target.tokens.tolist()]
        sure = links.mutual > SURE
        s, t = links.source[sure], links.target[sure]
        self._first_target, self._last_target = _extent(s, t, len(source.tokens))
        self._first_source, self._last_source = _extent(t, s, len(target.tokens))
        self._followers = np.roll(source.tokens, -1)
        self._followers[source.starts + source.lengths - 1] = -1  # at a sentence's end
        self._uses = lru_cache(50_000)(self._find)
        self.translations = lru_cache(50_000)(self._translations)

    def _translations(self, keys: Phrase) -> tuple[int, list[tuple[Phrase, float]]]:
        """How often `keys` was seen, and its commonest translations with their shares."""
        uses = self._uses(keys)
        if not len(uses):
            return 0, []
        sample = uses[:: len(uses) // SAMPLE + 1].tolist()
        found: Counter[Phrase] = Counter()
        for start in sample:
            end = start + len(keys)
            first = min(self._first_target[start:end])
            stop = max(self._last_target[start:end]) + 1
            if (
                0 < stop - first <= 2 * len(keys) + 3
                and min(self._first_source[first:stop]) >= start
                and max(self._last_source[first:stop]) < end
            ):
                found[tuple(self._target_keys[first:stop])] += 1
        return len(uses), [
            (phrase, n / len(sample))
            for phrase, n in found.most_common(KEPT)
            if not any(map(is_number, phrase))
        ]

    def _find(self, keys: Phrase) -> Ints:
        """The positions of the tokens that they start at."""
        if (word := self._source.ids.get(keys[-1])) is None:
            return np.zeros(0, np.intp)
        if len(keys) == 1:
            return self._source.uses(word)
        uses = self._uses(keys[:-1])
        return np.compress(self._followers[uses + (len(keys) - 2)] == word, uses)


def _extent(tokens: Ints, linked: Ints, size: int) -> tuple[list[int], list[int]]:
    first, last = np.full(size, np.iinfo(np.intp).max), np.full(size, -1)
    np.minimum.at(first, tokens, linked)
    np.maximum.at(last, tokens, linked)
    return first.tolist(), last.tolist()
