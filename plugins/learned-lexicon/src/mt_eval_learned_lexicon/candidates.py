"""Gather the candidate translations of each span of a source sentence."""

from collections import defaultdict
from typing import NamedTuple

from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.phrases import Phrase, PhraseTable
from mt_eval_learned_lexicon.text import Sentence, is_number

LONGEST_PHRASE = 6
PHRASE_DOUBT = 2.0
SINGLE = 0.3
NAME = 2.0


class Span(NamedTuple):
    """Source words `start` to `end` and their candidates, each with its chance of being right.

    `weight` is how much of the evidence about those words this span holds. A `required` span
    always gets one of its candidates, and no other span overlaps it.
    """

    start: int
    end: int
    candidates: dict[Phrase, float]
    weight: float = 1.0
    required: bool = False


def gather(sentence: Sentence, lexicon: Lexicon, phrases: PhraseTable) -> list[Span]:
    """Every span that has a candidate, shortest first."""
    keys = sentence.keys
    copied = [_is_copied(sentence, i, lexicon) for i in range(len(keys))]
    spans = [Span(i, i + 1, {(key,): 1}, required=True) for i, key in enumerate(keys) if copied[i]]
    found: list[list[Span]] = [[] for _ in range(LONGEST_PHRASE + 1)]
    for start in range(len(keys)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(keys)) + 1):
            if copied[end - 1] or (end - start > 1 and sentence.gaps[end - 1].strip()):
                break
            count, translations = phrases.translations(tuple(keys[start:end]))
            trust = count / (count + PHRASE_DOUBT)
            if end - start == 1:
                mixed: defaultdict[Phrase, float] = defaultdict(float)
                for word, rate in lexicon.translations(keys[start]):
                    mixed[word,] += rate * (1 - SINGLE * trust)
                for phrase, share in translations:
                    mixed[phrase] += share * SINGLE * trust
                if mixed:
                    found[1].append(Span(start, end, dict(mixed)))
            elif translations:
                total = sum(share for _, share in translations)
                shares = {phrase: share / total for phrase, share in translations}
                found[end - start].append(Span(start, end, shares, trust * total))
            if not count:
                break
    # Longer matches know more of the context, so they take their share of the evidence first.
    left = [1.0] * len(keys)
    for group in reversed(found):
        for span in group:
            covered = range(span.start, span.end)
            weight = span.weight * min(left[i] for i in covered)
            for i in covered:
                left[i] -= weight
            spans.append(span._replace(weight=weight))
    return sorted(spans, key=lambda span: (span.end - span.start, span.start))


def _is_copied(sentence: Sentence, i: int, lexicon: Lexicon) -> bool:
    word, key = sentence.words[i], sentence.keys[i]
    if is_number(word):
        return True
    if word == word.lower():
        return False
    best = lexicon.translations(key)[:1]
    if i == 0 or any(mark in sentence.gaps[i] for mark in ".!?¿¡:"):
        return not lexicon.count(key) and (not best or best[0][1] < 0.15)
    return lexicon.count(key) < NAME
