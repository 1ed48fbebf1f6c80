"""Gather the candidate translations of each span of a source sentence."""

from collections.abc import Iterator, Sequence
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
    candidates: dict[Phrase, float]
    weight: float = 1.0
    required: bool = False
    is_known: bool = False
    """For one word: whether its translation is so sure that it may not be left out."""


def gather(
    keys: Sequence[str],
    gaps: Sequence[str],
    fixed: Sequence[Span],
    lexicon: Lexicon,
    phrases: PhraseTable,
) -> list[Span]:
    """The `fixed` spans, and every span clear of them that has a candidate, shortest first."""
    taken = {i for span in fixed for i in range(span.start, span.end)}
    found = [
        span
        for start in range(len(keys))
        for span in _starting_at(start, keys, gaps, taken, lexicon, phrases)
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
    return sorted(spans, key=lambda span: (span.end - span.start, span.start))


def _starting_at(
    start: int,
    keys: Sequence[str],
    gaps: Sequence[str],
    taken: set[int],
    lexicon: Lexicon,
    phrases: PhraseTable,
) -> Iterator[Span]:
    for last in range(start, min(start + LONGEST_PHRASE, len(keys))):
        if last in taken or (last > start and gaps[last].strip()):
            return
        count, translations = phrases.translations(tuple(keys[start : last + 1]))
        trust = count / (count + PHRASE_DOUBT)
        if last == start:
            share = PHRASE_SHARE * trust
            mixed: dict[Phrase, float] = {
                (word,): rate * (1 - share) for word, rate in lexicon.translations(keys[start])
            }
            for phrase, chance in translations:
                mixed[phrase] = mixed.get(phrase, 0) + chance * share
            yield Span(start, last + 1, mixed, is_known=lexicon.knows(keys[start]))
        else:
            total = sum(chance for _, chance in translations)
            chances = {phrase: chance / total for phrase, chance in translations}
            yield Span(start, last + 1, chances, trust * total)
        if not count:
            return
