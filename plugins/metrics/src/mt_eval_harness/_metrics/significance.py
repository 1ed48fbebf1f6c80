"""A paired test between two matrices of rows for the same entries."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mt_eval_harness._scoring.matrix import SEED, Floats, RowMatrix, blocks

TRIALS = 10_000
TIE = 1e-9  # differences this close are equal but for rounding
_PART = 10_000  # entries at a time, in whole bytes


class PermutationTest:
    """Approximate randomisation: trials in which each entry's two outputs swap sides at random.

    One matrix product serves every pair of runs, since a swap moves the difference of two rows.
    """

    def __init__(self, runs: Sequence[RowMatrix]) -> None:
        self._scores = runs[0].scores
        self._totals = [run.values.sum(axis=0) for run in runs]
        gaps = np.hstack([run.values - runs[0].values for run in runs])
        moved = np.zeros((TRIALS, gaps.shape[1]))
        rows, columns = gaps.any(axis=1), gaps.any(axis=0)  # swapping equals changes nothing
        if rows.any():
            moved[:, columns] = _random_sums(gaps[rows][:, columns])
        self._moved = np.hsplit(moved, len(runs))

    def deltas(self, a: int, b: int) -> dict[str, Floats]:
        """Each score's difference in each trial."""
        shift = self._moved[b] - self._moved[a]
        # Rounding must not leave a sum that should be nothing a little above or below it.
        ones, others = (
            self._scores(t.round(9)) for t in (self._totals[a] + shift, self._totals[b] - shift)
        )
        return {key: ones[key] - others[key] for key in ones}


def _random_sums(rows: Floats) -> Floats:
    """For each trial, the sum of a random half of the rows."""
    # Single precision is twice as fast, and exact for whole numbers of this size.
    is_small = (rows == rows.round()).all() and np.abs(rows).sum(axis=0).max() < 2**24
    rows = rows.astype(np.float32 if is_small else np.float64)
    # A block of many entries has few trials, so several blocks go through the rows together.
    parts = np.split(rows, range(_PART, len(rows), _PART))
    sums, drawn = [], packed_swaps(len(rows), len(rows))
    while together := list(islice(drawn, len(parts))):
        bits = np.hsplit(np.vstack(together), range(_PART // 8, (len(rows) + 7) // 8, _PART // 8))
        swaps = (np.unpackbits(b, axis=1, count=len(p)) for b, p in zip(bits, parts, strict=True))
        sums.append(sum(s.astype(rows.dtype) @ p for s, p in zip(swaps, parts, strict=True)))
    return np.vstack(sums).astype(np.float64)


def packed_swaps(entries: int, width: int) -> Iterator[NDArray[np.uint8]]:
    random = np.random.default_rng(SEED)
    for trials in blocks(TRIALS, width):
        yield random.integers(256, size=(trials, (entries + 7) // 8), dtype=np.uint8)


def p_value(shuffled: Floats, observed: float) -> float:
    """How often chance does as well. Ties count, and so do trials where the score is undefined."""
    return float((1 + np.count_nonzero(~(shuffled < observed - TIE))) / (1 + len(shuffled)))
