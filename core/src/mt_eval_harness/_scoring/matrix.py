"""Every metric's rows side by side, and the bootstrap over them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress, pairwise
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from mt_eval_harness.composite import LABELS, WEIGHTS

Floats = NDArray[np.float64]

SEED = 12345
RESAMPLES = 1000
_BLOCK = 2_000_000  # random numbers held at a time


@attrs.frozen
class MetricTraits:
    """What a metric's class says, so that stored rows can be scored with no instance."""

    label: str
    scale: float
    higher_is_better: bool
    decides: bool
    explanation: str
    opt_in: bool
    compares_strings: bool
    vectorized: bool
    find: Callable[..., Any] | None
    score: Callable[[Any], Any]
    entry_score: Callable[[Any], Any]

    @classmethod
    def of(cls, key: str, metric: Any) -> Self:
        first_paragraph = (metric.__doc__ or "").strip().split("\n\n")[0]
        return cls(
            label=str(getattr(metric, "label", LABELS.get(key, key))),
            scale=getattr(metric, "scale", 1),
            higher_is_better=bool(getattr(metric, "higher_is_better", True)),
            decides=bool(getattr(metric, "decides", False)),
            explanation=" ".join(str(getattr(metric, "explanation", first_paragraph)).split()),
            opt_in=bool(getattr(metric, "opt_in", False)),
            compares_strings=bool(getattr(metric, "compares_strings", False)),
            vectorized=bool(getattr(metric, "vectorized", False)),
            find=getattr(metric, "find", None),
            score=metric.score,
            entry_score=getattr(metric, "entry_score", metric.score),
        )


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
    """`chance_rows` are of the same outputs against other entries' references.

    With them there is a `lead`: the composite of those metrics, less the same by chance.
    `repeat_keys` has one for each row. Rows that share a key are one piece of evidence.
    """

    def __init__(
        self,
        metrics: Mapping[str, MetricTraits],
        rows: Mapping[str, Floats],
        chance_rows: Mapping[str, Floats] | None = None,
        repeat_keys: Sequence[str] = (),
    ) -> None:
        chance_rows, self.repeat_keys = chance_rows or {}, repeat_keys
        self.metrics = {key: metrics[key] for key in rows}
        parts = [*rows.values(), *chance_rows.values()]
        self.values: Floats = np.hstack(parts)
        ends = np.cumsum([0, *(part.shape[1] for part in parts)])
        columns = [slice(start, end) for start, end in pairwise(ends)]
        self._columns = dict(zip(rows, columns[: len(rows)], strict=True))
        self._chance_columns = dict(zip(chance_rows, columns[len(rows) :], strict=True))

    def evidence(self) -> "RowMatrix":
        """With each row's repeats added to it. This is what is resampled and tested."""
        places, firsts = originals(self.repeat_keys)
        if len(firsts) == len(places):
            return self
        sums = np.zeros((len(firsts), self.values.shape[1]))
        np.add.at(sums, places, self.values)
        rows, by_chance = (
            {key: sums[:, at] for key, at in columns.items()}
            for columns in (self._columns, self._chance_columns)
        )
        return RowMatrix(self.metrics, rows, by_chance)

    @property
    def chance_rows(self) -> dict[str, Floats]:
        return {key: self.values[:, at] for key, at in self._chance_columns.items()}

    def rows(self, key: str) -> Floats:
        return self.values[:, self._columns[key]]

    def scores(self, totals: Floats, per_entry: bool = False) -> dict[str, Floats]:
        """Each metric, the composite and the lead, for each line of summed rows."""
        scores, by_chance = (
            {key: apply(self.metrics[key], totals[:, at], per_entry) for key, at in columns.items()}
            for columns in (self._columns, self._chance_columns)
        )
        if by_chance:
            earned = self._composite({key: scores[key] for key in by_chance})
            scores["lead"] = earned - self._composite(by_chance)
        if scores.keys() & WEIGHTS.keys():
            scores = {"composite": self._composite(scores)} | scores
        return scores

    def _composite(self, scores: Mapping[str, Floats]) -> Floats:
        parts = [key for key in WEIGHTS if key in scores]
        values = np.array([scores[key] / self.metrics[key].scale for key in parts])
        weights = np.array([[WEIGHTS[key]] for key in parts]) * ~np.isnan(values)
        with np.errstate(all="ignore"):
            composite: Floats = np.nansum(values * weights, axis=0) / weights.sum(axis=0)
        return composite

    def overall(self, chosen: Any = slice(None)) -> dict[str, float | None]:
        totals = self.values[chosen].sum(axis=0, keepdims=True)
        return {key: numbers(values)[0] for key, values in self.scores(totals).items()}

    def intervals(self) -> dict[str, list[float]]:
        """Seeded 95% percentile bootstrap intervals over segments."""
        resampled = self.scores(bootstrap(self.evidence().values))
        return {key: interval(v) for key, v in resampled.items() if not np.isnan(v).all()}


def covered(matrices: Sequence[RowMatrix], key: str) -> list[RowMatrix]:
    """That metric alone, without the entries for which every run has a row of zeros."""
    has_row = np.hstack([matrix.rows(key) for matrix in matrices]).any(axis=1)
    chosen = np.asarray(has_row if has_row.any() else ~has_row)
    keys = list(compress(matrices[0].repeat_keys, chosen))
    return [RowMatrix(m.metrics, {key: m.rows(key)[chosen]}, None, keys) for m in matrices]


def originals(keys: Sequence[str]) -> tuple[list[int], list[int]]:
    """Each key's place among the distinct ones, and where each of those first stands."""
    firsts: dict[str, int] = {}
    for position, key in enumerate(keys):
        firsts.setdefault(key, position)
    places = {key: place for place, key in enumerate(firsts)}
    return [places[key] for key in keys], list(firsts.values())


def bootstrap(matrix: Floats, seed: int = SEED) -> Floats:
    """The column sums of each resample of the rows."""
    random, size = np.random.default_rng(seed), len(matrix)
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


def interval(values: Floats) -> Any:
    """`[low, high]`, or one such for each line of a matrix."""
    percentile = np.nanpercentile if np.isnan(values).any() else np.percentile  # much faster
    return percentile(values, [2.5, 97.5], axis=-1).T.tolist()


def numbers(values: Floats) -> list[float | None]:
    """As JSON can hold them."""
    return [value if value == value else None for value in values.tolist()]
