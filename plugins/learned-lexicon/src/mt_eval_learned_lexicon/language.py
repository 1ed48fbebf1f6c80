"""A small model of the target language alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mt_eval_learned_lexicon.overlap import gram_rates

EDGE = ""  # stands before the first word of a sentence and after the last
COMMON_WORDS = 3000
STUTTER = 2.0  # the cost of doubling a word that training never doubles


class LanguageModel:
    """Which words follow each other, and which n-grams are common."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        words = Counter(key for keys in sentences for key in keys)
        self.gram_rates = gram_rates(words.most_common(COMMON_WORDS))
        words[EDGE] = len(sentences)
        pairs = Counter(pair for keys in sentences for pair in pairwise([EDGE, *keys, EDGE]))
        self._bonds = {(a, b): n / (min(words[a], words[b]) + 2) for (a, b), n in pairs.items()}

    def fluency(self, keys: Sequence[str]) -> float:
        """Sum, over adjacent words, the share of the rarer one's uses that the pair accounts for.

        Unlike a log probability this does not punish rare words, and most right words are rare.
        """
        return sum([self._bonds.get((a, b), -STUTTER if a == b else 0) for a, b in pairwise(keys)])
