"""How far reviewers agree with each other, with themselves, and with automatic metrics."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import correlation, fmean

import numpy as np
from numpy.typing import NDArray

from mt_eval_review.plan import Plan
from mt_eval_review.ratings import Rating


def alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Krippendorff's ordinal alpha, which is his interval alpha on the values' mean ranks.

    It is None if no unit has two values, or if all the values are the same.
    """
    paired = [unit for unit in units if len(unit) > 1]
    ranks = _ranks([value for unit in paired for value in unit])
    if not paired or not ranks.var():
        return None
    parts = np.split(ranks, np.cumsum([len(unit) for unit in paired])[:-1])
    within = sum(len(part) * part.var(ddof=1) for part in parts) / len(ranks)
    return float(1 - within / ranks.var(ddof=1))


def between_reviewers(ratings: Sequence[Rating]) -> list[list[float]]:
    """For each output that several rated, each reviewer's first rating."""
    units: dict[tuple[int, int], dict[str, float]] = defaultdict(dict)
    for rating in ratings:
        units[rating.item, rating.output].setdefault(rating.reviewer, rating.value)
    return [list(unit.values()) for unit in units.values() if len(unit) > 1]


def repeats(ratings: Iterable[Rating]) -> list[list[float]]:
    """For each output that a reviewer rated twice, both ratings."""
    units = defaultdict(list)
    for rating in ratings:
        units[rating.reviewer, rating.item, rating.output].append(rating.value)
    return [unit for unit in units.values() if len(unit) > 1]


def with_metrics(plan: Plan, ratings: Sequence[Rating]) -> dict[str, float | None]:
    """Each automatic metric's Spearman correlation with the outputs' mean ratings."""
    given: dict[tuple[int, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        given[rating.item, rating.output][rating.reviewer].append(rating.value)
    outputs = [
        (plan.items[item].outputs[output].scores, fmean(map(fmean, own.values())))
        for (item, output), own in given.items()
    ]
    return {
        key: _spearman([(scores[key], mean) for scores, mean in outputs if key in scores])
        for key in plan.metrics
    }


def _spearman(pairs: Sequence[tuple[float, float]]) -> float | None:
    ranks = [_ranks(side) for side in zip(*pairs, strict=True)]
    if len(pairs) < 3 or not all(side.var() for side in ranks):
        return None
    return correlation(*(side.tolist() for side in ranks))


def _ranks(values: Sequence[float]) -> NDArray[np.float64]:
    """Equal values share the mean of their ranks."""
    _, places, counts = np.unique(np.round(values, 9), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[places], np.float64)
