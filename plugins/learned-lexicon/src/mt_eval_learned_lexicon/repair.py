"""Offer other words in place of those that feedback rejected."""

from collections.abc import Mapping, Sequence

from mt_eval_learned_lexicon.candidates import Span, shortest_first
from mt_eval_learned_lexicon.decode import Choice
from mt_eval_learned_lexicon.phrases import Phrase

Rejected = Mapping[Phrase, Sequence[Phrase]]

NEAR_FORM = 0.6  # the share of a rejected word's chance that each near form gets of the one before


def reopen(choices: Sequence[Choice], spans: Sequence[Span], rejected: Rejected) -> list[Span]:
    """Required spans, shortest first, that hold good choices fixed and offer others for the rest.

    A rejected word with nothing to take its place stays, since a gap would only hide the fault.
    """
    by_place = {(span.start, span.end): span for span in spans}
    reopened = []
    for start, end, phrase in choices:
        offered = [Span(start, end, {phrase: 1.0})]
        if _mend(phrase, rejected) != {phrase: 1.0}:
            whole = [_without(by_place[start, end], rejected)]
            words = [
                _without(by_place.get((i, i + 1), Span(i, i + 1, {})), rejected)
                for i in range(start, end)
            ]
            offered = next((o for o in (whole, words) if all(s.candidates for s in o)), offered)
        reopened += [span._replace(weight=1.0, required=True) for span in offered]
    return shortest_first(reopened)


def _without(span: Span, rejected: Rejected) -> Span:
    candidates: dict[Phrase, float] = {}
    for phrase, chance in span.candidates.items():
        for mended, share in _mend(phrase, rejected).items():
            candidates[mended] = candidates.get(mended, 0) + chance * share
    return span._replace(candidates=candidates)


def _mend(phrase: Phrase, rejected: Rejected) -> dict[Phrase, float]:
    """The phrase with near forms for its rejected words, each with a share of its chance."""
    mended = {phrase: 1.0}
    for word, forms in rejected.items():
        for old in [p for p in mended if _find(word, p) >= 0]:
            share, at = mended.pop(old), _find(word, old)
            for rank, form in enumerate(forms[:3], 1):
                mended[old[:at] + form + old[at + len(word) :]] = share * NEAR_FORM**rank
    return {p: s for p, s in mended.items() if all(_find(word, p) < 0 for word in rejected)}


def _find(word: Phrase, phrase: Phrase) -> int:
    if word and word[0] not in phrase:
        return -1
    return next((i for i in range(len(phrase)) if phrase[i : i + len(word)] == word), -1)
