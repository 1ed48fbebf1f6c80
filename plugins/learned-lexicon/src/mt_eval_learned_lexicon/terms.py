"""Weigh a dictionary's translations against what training has shown."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache

from mt_eval_learned_lexicon.advice import Gloss
from mt_eval_learned_lexicon.align import Side
from mt_eval_learned_lexicon.candidates import Span, shortest_first
from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.phrases import Phrase
from mt_eval_learned_lexicon.text import fold

WORTH = 2.0  # a dictionary entry counts as this many uses of the source word
INFLECTED = 0.7  # the trust left when the source has only something like the headword
UNSUPPORTED = 0.1  # the weight of a sense that training does not show for this word
STEM = 4
CHANGED = 2  # letters at the end of a dictionary form that inflection may replace
ENDING = 6
FORMS = 6


class Terms:
    """Turns glosses into candidates: their targets, and attested inflections of those."""

    def __init__(self, target: Side, lexicon: Lexicon) -> None:
        self._target, self._lexicon = target, lexicon
        self._forms = lru_cache(50_000)(self._inflections)

    @cached_property
    def _words(self) -> list[tuple[str, str, int]]:
        counted = zip(self._target.vocabulary, self._target.counts.tolist(), strict=True)
        return sorted((fold(key), key, count) for key, count in counted)

    def merge(
        self, spans: Sequence[Span], glosses: Sequence[Gloss], keys: Sequence[str]
    ) -> list[Span]:
        """`spans` with the glosses' candidates, shortest first. Required spans stay as they are."""
        fixed = {i for span in spans if span.required for i in range(span.start, span.end)}
        merged = {(span.start, span.end): span for span in spans}
        for gloss in glosses:
            start, end = place = gloss.start, gloss.end
            if not fixed.isdisjoint(range(start, end)):
                continue
            span = merged.get(place, Span(start, end, {}, 0.0))
            seen = min(self._lexicon.count(key) for key in keys[start:end])
            trust = WORTH / (WORTH + seen) * (1 if gloss.exact else INFLECTED)
            if end - start > 1:
                trust = max(trust, 0.5)  # counts of its words say little about a phrase
                for other, s in merged.items():
                    if other != place and s.start < end and start < s.end:
                        merged[other] = s._replace(weight=s.weight * (1 - trust))
            chances = {phrase: c * (1 - trust) for phrase, c in span.candidates.items()}
            for phrase, chance in self._chances(gloss, span).items():
                chances[phrase] = chances.get(phrase, 0) + chance * trust
            merged[place] = span._replace(candidates=chances, weight=span.weight or trust)
        return shortest_first(merged.values())

    def forced(self, gloss: Gloss, keys: Sequence[str]) -> Span:
        """A span that must take one of the targets as listed, since a look-alike may not count."""
        learnt = dict(self._lexicon.translations(keys[gloss.start]))
        weights = {
            target: UNSUPPORTED / rank + learnt.get(target[0], 0)
            for rank, target in enumerate(gloss.targets, 1)
        }
        return Span(gloss.start, gloss.end, _shares(weights), required=True)

    def _chances(self, gloss: Gloss, span: Span) -> dict[Phrase, float]:
        weights: dict[Phrase, float] = {}
        for rank, target in enumerate(gloss.targets, 1):
            forms = {(*target[:-1], form): share for form, share in self._forms(target[-1]).items()}
            support = sum(c for p, c in span.candidates.items() if _inflects(p[-1], target[-1]))
            attested = 2 if len(forms) > 1 else 1
            for phrase, share in forms.items():
                weight = (UNSUPPORTED * attested / rank**0.5 + support) * share
                weights[phrase] = weights.get(phrase, 0) + weight
        return _shares(weights)

    def _inflections(self, key: str) -> dict[str, float]:
        """The word, with at least half of the weight, and training words that share its stem."""
        stem = _stem(key)
        near = self._words[
            bisect_left(self._words, (stem,)) : bisect_left(self._words, (stem + "\U0010ffff",))
        ]
        found = [(count**0.5, word) for _, word, count in near if _inflects(word, key)]
        best = sorted(found, reverse=True)[:FORMS]
        total = 2 * sum(weight for weight, _ in best) + 1
        forms = {word: weight / total for weight, word in best}
        forms[key] = forms.get(key, 0) + 1 - sum(forms.values())
        return forms


def _stem(key: str) -> str:
    return fold(key)[: max(STEM, len(key) - CHANGED)]


def _inflects(word: str, key: str) -> bool:
    stem = _stem(key)
    return word == key or (
        len(stem) >= STEM and fold(word).startswith(stem) and len(word) - len(stem) <= ENDING
    )


def _shares(weights: dict[Phrase, float]) -> dict[Phrase, float]:
    total = sum(weights.values())
    return {phrase: weight / total for phrase, weight in weights.items()}
