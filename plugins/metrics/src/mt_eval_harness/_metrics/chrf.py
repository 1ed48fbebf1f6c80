"""chrF and chrF++, with the same counts as sacrebleu."""

import string
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from mt_eval_harness._metrics.simple import sacrebleu_signature
from mt_eval_harness.metrics import Segment, ratio

if TYPE_CHECKING:
    from mt_eval_harness._metrics.ngrams import Counts

_CHARACTER_ORDERS = 6
_RECALL_WEIGHT = 4  # beta squared
_PUNCTUATION = frozenset(string.punctuation)


class Chrf:
    """F-score of character n-grams, 0 to 100."""

    label = "chrF"
    explanation = (
        "How many runs of letters the translation shares with the reference, from 0 to 100."
    )
    scale = 100
    vectorized = True
    compares_strings = True
    sends_to = ()
    word_orders = 0

    def signature(self, segments: Sequence[Segment]) -> str:
        from sacrebleu.metrics import CHRF

        return sacrebleu_signature(CHRF(word_order=self.word_orders), segments)

    def rows(self, segments: Sequence[Segment]) -> Any:
        """For each order: n-grams in the output, in the best reference, and in both."""
        from mt_eval_harness._metrics.ngrams import by_reference_count

        return by_reference_count(segments, 3 * (_CHARACTER_ORDERS + self.word_orders), self._rows)

    @cached_property
    def _words(self) -> Callable[[str], bytes]:
        """Remembered, since the chance level pairs the same texts in another way."""
        from mt_eval_harness._metrics.ngrams import Numbering

        return cache(Numbering(_split).of_words)

    def _rows(self, texts: tuple[str, ...], sides: int) -> Any:
        import numpy as np

        from mt_eval_harness._metrics.ngrams import count

        counts = [_character_counts(texts, sides)]
        if self.word_orders:
            counts.append(count([*map(self._words, texts)], sides, self.word_orders))
        totals = np.concatenate([part.totals() for part in counts], axis=2)
        matches = np.concatenate([part.matches for part in counts], axis=2)
        wanted = totals[:, 1:]
        rows = np.stack([np.where(wanted > 0, totals[:, :1], 0), wanted, matches], axis=3)
        rows = rows.reshape(*matches.shape[:2], -1)
        best = self.score(np.moveaxis(rows, 2, 0)).argmax(axis=1)
        return rows[np.arange(len(rows)), best]

    @staticmethod
    def score(totals: Any) -> Any:
        given, wanted, matched = totals[0::3], totals[1::3], totals[2::3]
        orders = sum((given > 0) & (wanted > 0))
        precision = ratio(sum(ratio(matched, given)), orders)
        recall = ratio(sum(ratio(matched, wanted)), orders)
        product = (1 + _RECALL_WEIGHT) * precision * recall
        return 100 * ratio(product, _RECALL_WEIGHT * precision + recall)


class ChrfPlusPlus(Chrf):
    """F-score of character n-grams, words and word pairs, 0 to 100."""

    label = "chrF++"
    explanation = (
        "How many words and runs of letters the translation shares with the reference, from 0 "
        "to 100. A word that is nearly right earns a part."
    )
    word_orders = 2


@lru_cache(maxsize=1)  # chrF and chrF++ ask in turn
def _character_counts(texts: tuple[str, ...], sides: int) -> "Counts":
    from mt_eval_harness._metrics.ngrams import characters, count

    return count([*map(characters, texts)], sides, _CHARACTER_ORDERS)


def _split(word: str) -> tuple[str, ...]:
    """One ASCII punctuation mark comes off the word's end, or else off its start."""
    if len(word) > 1 and word[-1] in _PUNCTUATION:
        return word[:-1], word[-1]
    return (word[0], word[1:]) if len(word) > 1 and word[0] in _PUNCTUATION else (word,)
