"""Tests of every pair of runs at once, by studentised step-down max-T (Westfall and Young).

Each trial swaps the same entries in every pair. A difference is measured in its own standard
deviations over the trials, and set against the largest that any pair not yet told apart reaches.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from mt_eval_harness._metrics.significance import TIE, TRIALS, PermutationTest, packed_swaps
from mt_eval_harness._scoring.matrix import Floats, RowMatrix

_MOST_SCORED_IN_FULL = 5  # runs
MOST_PARTS = 1000
_SINGLE_PRECISION = 1e-6


@attrs.frozen
class PValues:
    """For each pair, in the order of `combinations`."""

    alone: list[float]
    adjusted: list[float]


def p_values(matrices: Sequence[RowMatrix], deltas: Mapping[str, Floats]) -> dict[str, PValues]:
    """`deltas` are the observed differences, by metric and pair."""
    if len(matrices) > _MOST_SCORED_IN_FULL:
        effects = swap_effects(matrices, list(deltas))
        return {key: from_effects(effects[key], deltas[key]) for key in deltas}
    test = PermutationTest(matrices)
    trials = [test.deltas(a, b) for a, b in combinations(range(len(matrices)), 2)]
    return {key: _from_trials(np.array([t[key] for t in trials]), deltas[key]) for key in deltas}


def _from_trials(shuffled: Floats, deltas: Floats) -> PValues:
    """A trial in which the score is undefined counts against the difference."""
    spread = np.maximum(np.sqrt((np.nan_to_num(shuffled) ** 2).mean(axis=1)), TIE)
    sizes = np.where(np.isnan(shuffled), np.inf, np.abs(shuffled) / spread[:, None])
    return _step_down((np.abs(deltas) - TIE) / spread, [sizes])


def swap_effects(matrices: Sequence[RowMatrix], keys: list[str]) -> dict[str, NDArray[Any]]:
    """For each pair and entry, how far that entry alone sets the two runs apart.

    It is measured where the trials lie, halfway between the runs. A trial's difference is then
    very nearly a sum of these with random signs, and no trial needs scoring.
    """
    # By column, run and entry: the metrics work on whole columns, for many pairs at a time.
    halves = np.stack([_in_parts(matrix.values).T / 2 for matrix in matrices], axis=1)
    totals = halves.sum(axis=2, keepdims=True)
    found: dict[str, list[NDArray[Any]]] = {key: [] for key in keys}
    for a in range(len(matrices) - 1):
        middle, step = totals[:, [a]] + totals[:, a + 1 :], halves[:, [a]] - halves[:, a + 1 :]
        ones, others = (
            matrices[0].scores(side.round(9, out=side).reshape(len(halves), -1).T)
            for side in (middle + step, middle - step)
        )
        for key in keys:
            effects = np.nan_to_num(ones[key] - others[key]).astype(np.float32)
            found[key].append(effects.reshape(step.shape[1:]))
    return {key: np.vstack(parts) for key, parts in found.items()}


def _in_parts(rows: Floats) -> Floats:
    """The entries of a large corpus swap in fixed groups, which bounds time and memory."""
    parts = np.zeros((min(len(rows), MOST_PARTS), rows.shape[1]))
    np.add.at(parts, np.arange(len(rows)) % len(parts), rows)
    return parts


def from_effects(effects: NDArray[np.float32], deltas: Floats) -> PValues:
    # Where the sum of the effects and the true difference disagree, the lesser is tested.
    summed = effects.sum(axis=1, dtype=np.float64) * np.sign(deltas)
    observed = np.minimum(summed, np.abs(deltas))
    rounding = TIE + _SINGLE_PRECISION * np.abs(effects).sum(axis=1)
    spread = np.maximum(np.linalg.norm(effects, axis=1), TIE)
    scaled = effects / spread[:, None]
    trials = (
        np.abs(scaled @ (2 * swaps.T.astype(np.float32) - 1))
        for swaps in random_swaps(effects.shape[1], max(effects.shape))
    )
    return _step_down(((observed - rounding) / spread).astype(np.float32), trials)


def _step_down(observed: NDArray[Any], trials: Iterable[NDArray[Any]]) -> PValues:
    """`trials` come in blocks, with a line for each pair."""
    order = np.argsort(observed, kind="stable")
    bars = observed[order, None]
    alone, together = np.ones(len(order)), np.ones(len(order))
    for block in trials:
        sizes = block[order]
        alone += np.count_nonzero(sizes >= bars, axis=1)
        for line, larger in pairwise(sizes):  # several times faster than `maximum.accumulate`
            np.maximum(line, larger, out=larger)
        together += np.count_nonzero(sizes >= bars, axis=1)
    together = np.maximum.accumulate(together[::-1])[::-1]  # none is surer than a larger one
    back = np.argsort(order)
    return PValues((alone[back] / (1 + TRIALS)).tolist(), (together[back] / (1 + TRIALS)).tolist())


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[position])
        adjusted[position] = min(1.0, highest)
    return adjusted


def random_swaps(entries: int, width: int) -> Iterator[NDArray[np.uint8]]:
    """A 0 or 1 for each trial and entry, in blocks that leave room for `width` numbers a trial."""
    return (np.unpackbits(bits, axis=1, count=entries) for bits in packed_swaps(entries, width))
