"""Whether a reply that leaves ids out can be trusted for the ids that it has.

A model that leaves an id out has often merged that segment into its neighbour. If the last id is
missing, it may have skipped an earlier segment and numbered the rest afresh.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import median

from rapidfuzz import fuzz

Texts = Mapping[int, str]
"""Translations by position in the request."""


def suspects(size: int, given: Texts) -> set[int]:
    """The positions that cannot be judged until the gaps have been asked again."""
    if size - 1 not in given:
        return set(given)
    return {at for gap in set(range(size)) - given.keys() for at in _neighbours(given, gap)}


def misplaced(sources: Sequence[str], given: Texts, later: Texts) -> set[int]:
    """The positions whose text may not be their own. `later` is what the gaps gave when asked."""
    wrong: set[int] = set()
    for gap in set(range(len(sources))) - given.keys():
        at_end = gap > max(given, default=gap)
        if at_end and (gap not in later or _lengths_show_a_shift(sources, given)):
            return set(given)
        for at in _neighbours(given, gap):
            holds = gap in later and _holds(given[at], sources[at], later[gap], sources[gap])
            if holds or _is_long_enough_for_both(sources, given, at, gap):
                wrong |= given.keys() if at_end else {at}
    return wrong


def _neighbours(given: Texts, gap: int) -> list[int]:
    before = max((position for position in given if position < gap), default=None)
    after = min((position for position in given if position > gap), default=None)
    return [position for position in (before, after) if position is not None]


def _holds(text: str, source: str, other_text: str, other_source: str) -> bool:
    """Whether `text` has the other translation in it, far more than its source has the other's."""
    if text == other_text:
        return source != other_source
    if len(text) < 0.6 * len(other_text):
        return False
    apart = _letters_apart(text, other_text)
    return apart <= 0.35 * len(other_text) and 1.5 * apart < _letters_apart(source, other_source)


def _letters_apart(first: str, second: str) -> float:
    """About how many letters of the shorter text the longer one lacks."""
    return (1 - fuzz.partial_ratio(first, second) / 100) * min(len(first), len(second))


def _lengths_show_a_shift(sources: Sequence[str], given: Texts) -> bool:
    """Whether, from some point on, the texts' lengths fit the next source better than their own."""

    def log_ratio(text: str, source: str) -> float:
        return math.log((len(text) + 5) / (len(source) + 5))

    usual = median(log_ratio(text, sources[at]) for at, text in given.items())
    gains = (
        abs(log_ratio(given[at], sources[at]) - usual)
        - abs(log_ratio(given[at], sources[at + 1]) - usual)
        for at in sorted(given, reverse=True)
    )
    return max(accumulate(gains)) > 0.5


def _is_long_enough_for_both(sources: Sequence[str], given: Texts, at: int, gap: int) -> bool:
    ratios = [
        len(text) / len(sources[p]) for p, text in given.items() if abs(p - gap) > 1 and sources[p]
    ]
    if not ratios or len(given[at]) < 20:
        return False
    alone = median(ratios) * len(sources[at])
    both = alone + median(ratios) * len(sources[gap])
    return len(given[at]) > max(1.6 * alone, math.sqrt(alone * both))
