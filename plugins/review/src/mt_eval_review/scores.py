"""Each run's score, such that no harsh reviewer and no hard entry decides the order.

A rating is fitted by least squares as the sum of an entry's, a run's and a reviewer's effect.
Where each reviewer rated all the runs of an entry, a run's score is simply its mean over entries.

A metric's rows must add up, and a fit's parts do not. So an entry's row holds its jackknife
pseudo-value: how far that entry moves the score. Resampling those is resampling entries.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from statistics import fmean

import attrs
import numpy as np
from numpy.typing import NDArray

from mt_eval_review.plan import Plan
from mt_eval_review.ratings import Rating

Floats = NDArray[np.float64]
Cells = Mapping[int, Mapping[int, Mapping[str, float]]]
"""By entry's position, run and reviewer."""

# With less to tell runs from reviewers by than this many whole entries, the test is too eager.
_FEWEST_LINKS = 10
_NOTHING = 1e-9


@attrs.frozen
class Scores:
    positions: list[int]
    """Those of the entries that count."""
    rows: dict[int, Floats]
    """By run, a row of `metrics.SpeakerScore` for each position. A run with no rating has none."""
    means: dict[int, float]
    """The plain mean of each run's entries."""
    rated: dict[int, int]
    """How many entries each run has a rating on."""
    left_out: int
    """How many rated entries could not be used."""

    @property
    def is_confounded(self) -> bool:
        """Whether there are ratings, but a run's cannot be told from its reviewers' or entries'."""
        return bool(self.means) and not self.rows


def scores(plan: Plan, ratings: Sequence[Rating], scale: tuple[float, float]) -> Scores:
    everything = cells = _cells(plan, ratings, scale[0])
    runs = sorted({run for own in cells.values() for run in own})
    plain = {r: [fmean(own[r].values()) for own in cells.values() if r in own] for r in runs}
    fit = _Fit(cells, runs) if cells else None
    if fit and not fit.is_linked():
        cells = _whole_screens(cells, runs)
        differing = {item.position for item in plan.items if len(item.outputs) > 1}
        # Whoever rates an output that all the runs gave has rated them all, and compared none.
        if differing & everything.keys() and not differing & cells.keys() and len(runs) > 1:
            cells = {}
        fit = _Fit(cells, runs) if cells else None
    rows = {}
    for run, values in zip(runs, fit.pseudo_values().T if fit else [], strict=False):
        given = [(fmean(own[run].values()), 1) if run in own else (0, 0) for own in cells.values()]
        parts = [(value, 1, *own, *scale) for value, own in zip(values, given, strict=True)]
        rows[run] = np.array(parts, np.float64).round(6)
    return Scores(
        positions=list(cells),
        rows=rows,
        means={run: fmean(values) for run, values in plain.items()},
        rated={run: len(values) for run, values in plain.items()},
        left_out=len(everything) - len(cells),
    )


def _cells(plan: Plan, ratings: Sequence[Rating], lowest: float) -> Cells:
    given: dict[tuple[int, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        given[rating.item, rating.reviewer][rating.output].append(rating.value)
    seen = _runs_seen(plan, given)
    cells: dict[int, dict[int, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for (number, reviewer), values in given.items():
        item = plan.items[number]
        for n, output in enumerate(item.outputs):
            for run in output.runs:
                # People pass over an empty output, and a run must not gain by failing.
                if n in values or (not output.text and (reviewer, run) in seen):
                    cells[item.position][run][reviewer] = fmean(values.get(n, [lowest]))
    shadows = _shadows(plan, cells)
    return {
        position: {run: by for run, by in own.items() if run not in shadows}
        for position, own in sorted(cells.items())
    }


def _runs_seen(
    plan: Plan, given: Mapping[tuple[int, str], Collection[int]]
) -> set[tuple[str, int]]:
    """Each reviewer with the runs whose outputs they mostly rated, where those held any text."""
    balance: Counter[tuple[str, int]] = Counter()
    for (number, reviewer), rated in given.items():
        for n, output in enumerate(plan.items[number].outputs):
            for run in output.runs:
                balance[reviewer, run] += 1 if n in rated else -bool(output.text)
    return {pair for pair, surplus in balance.items() if surplus >= 0}


def _shadows(plan: Plan, cells: Cells) -> set[int]:
    """Runs that have ratings only through another's equal outputs, and none where they differ."""
    outputs: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for item in plan.items:
        for run in cells.get(item.position, ()):
            outputs[run].add((item.position, item.output_of(run)))
    return {run for run, own in outputs.items() if any(own < other for other in outputs.values())}


def _whole_screens(cells: Cells, runs: Sequence[int]) -> Cells:
    """Only the ratings of reviewers who rated every run on that entry."""
    whole = {}
    for position, own in cells.items():
        if thorough := sorted(set.intersection(*(set(own.get(run, ())) for run in runs))):
            whole[position] = {run: {name: own[run][name] for name in thorough} for run in runs}
    return whole


@attrs.frozen
class _Entry:
    """Its part of the normal equations, with its own effect taken out."""

    columns: list[int]
    matrix: Floats
    vector: Floats
    mean: float
    shares: Floats
    """Of each run in that mean."""


class _Fit:
    """The effects are the runs' and then the reviewers'. Each run weighs the same in an entry."""

    def __init__(self, cells: Cells, runs: Sequence[int]) -> None:
        reviewers = sorted({name for own in cells.values() for by in own.values() for name in by})
        self._column = {key: n for n, key in enumerate([*runs, *reviewers])}
        self._runs = len(runs)
        self._entries = [self._entry(own) for own in cells.values()]
        size = len(self._column)
        self._matrix, vector = np.zeros((size, size)), np.zeros(size)
        for entry in self._entries:
            self._matrix[np.ix_(entry.columns, entry.columns)] += entry.matrix
            vector[entry.columns] += entry.vector
        values, vectors = np.linalg.eigh(self._matrix)
        known = values > _NOTHING * max(1, values.max())
        self._inverse = (vectors[:, known] / values[known]) @ vectors[:, known].T
        self._effects = self._inverse @ vector

    def _entry(self, cells: Mapping[int, Mapping[str, float]]) -> _Entry:
        given = [(run, name) for run, by in cells.items() for name in by]
        pairs = np.array([(self._column[run], self._column[name]) for run, name in given])
        values = np.array([cells[run][name] for run, name in given])
        weights = np.array([1 / len(cells[run]) for run, _ in given])
        columns = np.unique(pairs)
        design = (pairs[:, :, None] == columns).sum(axis=1)
        centred = design - np.average(design, axis=0, weights=weights)
        shares = np.bincount(pairs[:, 0], weights, self._runs) / len(cells)
        weighted = centred.T * weights
        mean = float(np.average(values, weights=weights))
        return _Entry(columns.tolist(), weighted @ centred, weighted @ values, mean, shares)

    def is_linked(self) -> bool:
        """Whether enough reviewers and entries link each run with each other one."""
        unit = np.eye(len(self._column))
        for a, b in combinations(range(self._runs), 2):
            gap = unit[a] - unit[b]
            solved = self._inverse @ gap
            is_known = np.allclose(self._matrix @ solved, gap, atol=1e-6)
            if not is_known or 2 / (gap @ solved) < _FEWEST_LINKS:
                return False
        return True

    def pseudo_values(self) -> Floats:
        """For each entry and run. A run's have its score as their mean."""
        size = len(self._entries)
        means = sum(entry.mean for entry in self._entries)
        shares = np.sum([entry.shares for entry in self._entries], axis=0)

        def score(effects: Floats, means: float, shares: Floats, size: int) -> Floats:
            own = effects[: self._runs]
            return np.asarray((means - shares @ own) / size + own)

        whole = score(self._effects, means, shares, size)
        if size == 1:
            return whole[None]
        without = np.array(
            [
                score(self._without(entry), means - entry.mean, shares - entry.shares, size - 1)
                for entry in self._entries
            ]
        )
        return np.asarray(whole + (size - 1) * (without.mean(axis=0) - without))

    def _without(self, entry: _Entry) -> Floats:
        """The effects if that entry were left out, by Woodbury's identity and with no new fit."""
        inverse = self._inverse[:, entry.columns]
        kept = np.eye(len(entry.columns)) - entry.matrix @ inverse[entry.columns]
        rest = entry.vector - entry.matrix @ self._effects[entry.columns]
        return np.asarray(self._effects - inverse @ np.linalg.lstsq(kept, rest, rcond=1e-8)[0])
