"""A small model of the target language alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import attrs

from mt_eval_learned_lexicon.arrays import Floats
from mt_eval_learned_lexicon.overlap import gram_rates

EDGE = ""  # stands before the first word of a sentence and after the last
COMMON_WORDS = 3000
STUTTER = 2.0  # the cost of doubling a word that training never doubles


@attrs.frozen(slots=False, eq=False)
class LanguageModel:
    """Which words follow each other, and which n-grams are common."""

    gram_rates: Floats
    followers: dict[str, dict[str, float]]

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[str]]) -> Self:
        words = Counter(key for keys in sentences for key in keys)
        rates = gram_rates(words.most_common(COMMON_WORDS))
        words[EDGE] = len(sentences)
        pairs = Counter(pair for keys in sentences for pair in pairwise([EDGE, *keys, EDGE]))
        followers: dict[str, dict[str, float]] = {word: {} for word in words}
        for (a, b), n in pairs.items():
            followers[a][b] = n / (min(words[a], words[b]) + 2)
        return cls(rates, followers)

    def fluency(self, keys: Sequence[str]) -> float:
        """Sum, over adjacent words, the share of the rarer one's uses that the pair accounts for.

        Unlike a log probability this does not punish rare words, and most right words are rare.
        """
        total = 0.0
        for a, b in pairwise(keys):
            if (after := self.followers.get(a)) and b in after:
                total += after[b]
            elif a == b:
                total -= STUTTER
        return total
