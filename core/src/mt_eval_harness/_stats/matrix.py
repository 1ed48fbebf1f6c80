"""Every metric's rows side by side, and the bootstrap over them."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mt_eval_harness._plugins.traits import MetricTraits
from mt_eval_harness.composite import WEIGHTS

Floats = NDArray[np.float64]

SEED = 12345
RESAMPLES = 1000
_BLOCK = 2_000_000  # random numbers held at a time


def apply(metric: MetricTraits, totals: Floats, per_entry: bool = False) -> Floats:
    """The metric's score for each line of `totals`; NaN where it has none."""
    score = metric.entry_score if per_entry else metric.score

    def one(row: Floats) -> float:
        try:
            return float(score(row))
        except Exception:  # such as a division by zero, on one entry or one resample
            return math.nan

    with np.errstate(all="ignore"):
        found = score(totals.T) if metric.vectorized else list(map(one, totals))
    values = np.asarray(found, np.float64).reshape(len(totals))
    return np.where(np.isfinite(values), values, np.nan)


class RowMatrix:
    def __init__(self, metrics: Mapping[str, MetricTraits], rows: Mapping[str, Floats]) -> None:
        self.metrics = {key: metrics[key] for key in rows}
        self.values: Floats = np.hstack(list(rows.values()))
        ends = np.cumsum([part.shape[1] for part in rows.values()])
        self._columns = {
            key: slice(end - rows[key].shape[1], end) for key, end in zip(rows, ends, strict=True)
        }

    def rows(self, key: str) -> Floats:
        return self.values[:, self._columns[key]]

    def scores(self, totals: Floats, per_entry: bool = False) -> dict[str, Floats]:
        """Each metric, and the composite, for each line of summed rows."""
        scores = {
            key: apply(metric, totals[:, self._columns[key]], per_entry)
            for key, metric in self.metrics.items()
        }
        if parts := [key for key in WEIGHTS if key in scores]:
            values = np.array([scores[key] / self.metrics[key].scale for key in parts])
            weights = np.array([[WEIGHTS[key]] for key in parts]) * ~np.isnan(values)
            with np.errstate(all="ignore"):
                composite = np.nansum(values * weights, axis=0) / weights.sum(axis=0)
            scores = {"composite": composite} | scores
        return scores

    def overall(self, chosen: Any = slice(None)) -> dict[str, float | None]:
        totals = self.values[chosen].sum(axis=0, keepdims=True)
        return {key: numbers(values)[0] for key, values in self.scores(totals).items()}

    def intervals(self) -> dict[str, list[float]]:
        """Seeded 95% percentile bootstrap intervals over segments."""
        resampled = self.scores(bootstrap(self.values))
        return {key: interval(v) for key, v in resampled.items() if not np.isnan(v).all()}


def bootstrap(matrix: Floats) -> Floats:
    """The column sums of each resample of the rows."""
    random, size = np.random.default_rng(SEED), len(matrix)
    sums = []
    for trials in blocks(RESAMPLES, size):
        times = np.empty((trials, size))
        for row in times:
            row[:] = np.bincount(random.integers(size, size=size), minlength=size)
        sums.append(times @ matrix)
    return np.vstack(sums)


def blocks(trials: int, size: int) -> Iterator[int]:
    """`trials` in parts small enough to bound memory."""
    step = max(1, _BLOCK // size)
    return (min(step, trials - done) for done in range(0, trials, step))


def interval(values: Floats) -> list[float]:
    return [float(bound) for bound in np.nanpercentile(values, [2.5, 97.5])]


def numbers(values: Floats) -> list[float | None]:
    """As JSON can hold them."""
    return [value if value == value else None for value in values.tolist()]
