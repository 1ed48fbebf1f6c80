"""Gather the candidate translations of each span of a source sentence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.phrases import Phrase, PhraseTable

LONGEST_PHRASE = 8
PHRASE_DOUBT = 3.0  # a phrase seen this often is half trusted
PHRASE_SHARE = 0.3  # of a single word's evidence, since only phrases can give it several words


class Span(NamedTuple):
    """Source words `start` to `end` and their candidates, each with its chance of being right.

    `weight` is how much of the evidence about those words this span holds. A `required` span
    always gets one of its candidates, provided that no other span overlaps it.
    """

    start: int
    end: int
    candidates: Mapping[Phrase, float]
    weight: float = 1.0
    required: bool = False
    is_known: bool = False
    """For one word: whether its translation is so sure that it may not be left out."""


class Candidates:
    def __init__(self, lexicon: Lexicon, phrases: PhraseTable) -> None:
        self._lexicon, self._phrases = lexicon, phrases
        self._of_word = lru_cache(50_000)(self._mixed)

    def gather(self, keys: Sequence[str], gaps: Sequence[str], fixed: Sequence[Span]) -> list[Span]:
        """The `fixed` spans, and every span clear of them that has a candidate, shortest first."""
        taken = {i for span in fixed for i in range(span.start, span.end)}
        found = [
            span
            for start in range(len(keys))
            for span in self._starting_at(start, keys, gaps, taken)
            if span.candidates
        ]
        # Longer matches know more of the context, so they take their share of the evidence first.
        spans = list(fixed)
        left = [1.0] * len(keys)
        for span in sorted(found, key=lambda span: (span.start - span.end, -span.weight)):
            weight = span.weight * min(left[span.start : span.end])
            for i in range(span.start, span.end):
                left[i] -= weight
            spans.append(span._replace(weight=weight))
        return shortest_first(spans)

    def _starting_at(
        self, start: int, keys: Sequence[str], gaps: Sequence[str], taken: set[int]
    ) -> Iterator[Span]:
        if start in taken:
            return
        key = keys[start]
        yield Span(start, start + 1, self._of_word(key), is_known=self._lexicon.knows(key))
        for last in range(start + 1, min(start + LONGEST_PHRASE, len(keys))):
            if last in taken or gaps[last].strip():
                return
            count, translations = self._phrases.translations(tuple(keys[start : last + 1]))
            if not count:
                return
            total = sum(chance for _, chance in translations)
            chances = {phrase: chance / total for phrase, chance in translations}
            yield Span(start, last + 1, chances, _trust(count) * total)

    def _mixed(self, key: str) -> dict[Phrase, float]:
        """What the lexicon and the phrases say of one word."""
        count, translations = self._phrases.translations((key,))
        share = PHRASE_SHARE * _trust(count)
        mixed: dict[Phrase, float] = {
            (word,): rate * (1 - share) for word, rate in self._lexicon.translations(key)
        }
        for phrase, chance in translations:
            mixed[phrase] = mixed.get(phrase, 0) + chance * share
        return mixed


def _trust(count: int) -> float:
    return count / (count + PHRASE_DOUBT)


def shortest_first(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.end - span.start, span.start))
