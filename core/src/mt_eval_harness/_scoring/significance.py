"""Paired tests between two sheets of rows for the same entries."""

from collections.abc import Sequence

import numpy as np

from mt_eval_harness._scoring.sheet import SEED, Floats, Sheet, blocks

TRIALS = 10_000
_TIE = 1e-9  # differences this close are equal but for rounding


def shuffled_deltas(sheet: Sheet, first: Floats, second: Floats) -> dict[str, Floats]:
    """Approximate randomisation: each score's difference when entries swap sides at random."""
    gaps = second - first
    gaps = gaps[gaps.any(axis=1)]  # swapping equal rows changes nothing
    random, moved = np.random.default_rng(SEED), []
    for trials in blocks(TRIALS, max(1, len(gaps))):
        bits = random.integers(256, size=(trials, (len(gaps) + 7) // 8), dtype=np.uint8)
        moved.append(np.unpackbits(bits, axis=1, count=len(gaps)).astype(np.float64) @ gaps)
    shift = np.vstack(moved)
    # Rounding must not leave a sum that should be nothing a little above or below it.
    one, other = (t.round(9) for t in (first.sum(axis=0) + shift, second.sum(axis=0) - shift))
    ones, others = sheet.scores(one), sheet.scores(other)
    return {key: ones[key] - others[key] for key in ones}


def p_value(shuffled: Floats, observed: float) -> float:
    """How often chance does as well. Ties count, and so do trials where the score is undefined."""
    return float((1 + np.count_nonzero(~(shuffled < observed - _TIE))) / (1 + len(shuffled)))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[position])
        adjusted[position] = min(1.0, highest)
    return adjusted
