"""Scores, intervals, pairwise tests and rank ranges for several runs on the same entries."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mt_eval_harness._compare.statistics.all_pairs import p_values
from mt_eval_harness._compare.statistics.traits import direction
from mt_eval_harness._scoring.matrix import Floats, RowMatrix, bootstrap, interval

ALPHA = 0.05
_POWER = 1.96 + 0.84  # standard errors that a test at 5% finds four times in five
_FEWEST = 20  # entries; the spread of a handful says little


def rank(
    matrices: Sequence[RowMatrix], keys: Sequence[str]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The runs' figures, and the tests, in which `a` and `b` are positions among the runs."""
    matrices = [matrix.evidence() for matrix in matrices]
    resampled = bootstrap(np.hstack([matrix.values for matrix in matrices]))  # one draw for all
    draws = [
        matrix.scores(part)
        for matrix, part in zip(matrices, np.hsplit(resampled, len(matrices)), strict=True)
    ]
    scores = [matrix.overall() for matrix in matrices]
    tests = _tests(matrices, keys, scores, draws) if len(matrices) > 1 and keys else []
    clear: dict[str, list[tuple[int, int, float]]] = {key: [] for key in keys}
    for test in filter(lambda test: test["significant"], tests):
        lead = direction(matrices[0], test["metric"]) * test["delta"]
        clear[test["metric"]].append((test["a"], test["b"], lead))
    ranks = {key: rank_ranges(len(matrices), clear[key]) for key in keys}
    runs = [
        {
            "scores": {key: scores[run][key] for key in keys},
            "intervals": {key: interval(draws[run][key]) for key in keys},
            "ranks": {key: ranks[key][run] for key in keys},
        }
        for run in range(len(matrices))
    ]
    return runs, tests


def _tests(
    matrices: Sequence[RowMatrix],
    keys: Sequence[str],
    scores: Sequence[Mapping[str, float | None]],
    draws: Sequence[Mapping[str, Floats]],
) -> list[dict[str, Any]]:
    pairs, size = list(combinations(range(len(matrices)), 2)), len(matrices[0].values)
    deltas = {
        key: np.array([(scores[a][key] or 0.0) - (scores[b][key] or 0.0) for a, b in pairs])
        for key in keys
    }
    found = p_values(matrices, deltas)
    tests: dict[str, list[dict[str, Any]]] = {key: [] for key in keys}
    for key, p in found.items():
        gaps = np.array([draws[a][key] - draws[b][key] for a, b in pairs])
        intervals, errors = interval(gaps), np.nanstd(gaps, axis=1)
        for n, (a, b) in enumerate(pairs):
            delta, is_clear = float(deltas[key][n]), p.adjusted[n] < ALPHA
            tests[key].append(
                {
                    "a": a,
                    "b": b,
                    "metric": key,
                    "delta": delta,
                    "interval": intervals[n],
                    "p_value": p.alone[n],
                    "entries_needed": None if is_clear else _needed(size, delta, errors[n]),
                    "p_adjusted": p.adjusted[n],
                    "significant": is_clear,
                }
            )
    return [tests[key][n] for n in range(len(pairs)) for key in keys]


def _needed(size: int, delta: float, error: float) -> int | None:
    """About how many entries would show a difference of this size, were it the true one."""
    if abs(delta) < 1e-9:
        return None
    needed = max(_FEWEST, 2 * size, size * (_POWER * error / delta) ** 2)
    step = 10 ** max(0, int(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)


def rank_ranges(runs: int, clear: Iterable[tuple[int, int, float]]) -> list[list[int]]:
    """Each run's best and worst place, given the pairs that differ and how far the first leads."""
    ranges = [[1, runs] for _ in range(runs)]
    for a, b, lead in clear:
        better, worse = (a, b) if lead > 0 else (b, a)
        ranges[better][1] -= 1
        ranges[worse][0] += 1
    return ranges
