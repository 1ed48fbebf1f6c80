"""Scores, intervals, pairwise tests and rank ranges for several runs on the same entries."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mt_eval_harness._stats.matrix import RowMatrix, bootstrap, interval
from mt_eval_harness._stats.significance import PermutationTest, holm, p_value

_ALPHA = 0.05
_POWER = 1.96 + 0.84  # standard errors that a test at 5% finds four times in five


def rank(
    matrices: Sequence[RowMatrix], keys: Sequence[str]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The runs' figures, and the tests, in which `a` and `b` are positions among the runs."""
    resampled = bootstrap(
        np.hstack([matrix.values for matrix in matrices])
    )  # one draw for all runs
    draws = [
        s.scores(part)
        for s, part in zip(matrices, np.hsplit(resampled, len(matrices)), strict=True)
    ]
    scores = [matrix.overall() for matrix in matrices]
    swaps = PermutationTest(matrices)
    size = len(matrices[0].values)
    tests: list[dict[str, Any]] = []
    for a, b in combinations(range(len(matrices)), 2):
        shuffled = swaps.deltas(a, b)
        for key in keys:
            delta = float(scores[a][key] or 0) - float(scores[b][key] or 0)
            deltas = draws[a][key] - draws[b][key]
            tests.append(
                {
                    "a": a,
                    "b": b,
                    "metric": key,
                    "delta": delta,
                    "interval": interval(deltas),
                    "p_value": p_value(np.abs(shuffled[key]), abs(delta)),
                    "entries_needed": _needed(size, delta, float(np.nanstd(deltas))),
                }
            )
    for key in keys:
        family = [test for test in tests if test["metric"] == key]
        for test, adjusted in zip(family, holm([t["p_value"] for t in family]), strict=True):
            test |= {"p_adjusted": adjusted, "significant": adjusted < _ALPHA}
            if test["significant"]:
                test["entries_needed"] = None
    runs = [
        {
            "scores": {key: scores[run][key] for key in keys},
            "intervals": {key: interval(draws[run][key]) for key in keys},
            "ranks": {key: _rank_range(run, matrices, tests, key) for key in keys},
        }
        for run in range(len(matrices))
    ]
    return runs, tests


def _needed(size: int, delta: float, error: float) -> int | None:
    """About how many entries would show a difference of this size, were it the true one."""
    if abs(delta) < 1e-9:
        return None
    needed = max(2 * size, size * (_POWER * error / delta) ** 2)
    step = 10 ** max(0, int(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)


def _rank_range(
    run: int, matrices: Sequence[RowMatrix], tests: list[dict[str, Any]], key: str
) -> list[int]:
    """The best and worst place that the significant differences leave open."""
    sign = 1 if key == "composite" or matrices[0].metrics[key].higher_is_better else -1
    leads = [
        sign * test["delta"] * (1 if test["a"] == run else -1)
        for test in tests
        if test["metric"] == key and test["significant"] and run in (test["a"], test["b"])
    ]
    return [1 + sum(lead < 0 for lead in leads), len(matrices) - sum(lead > 0 for lead in leads)]
