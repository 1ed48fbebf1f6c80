"""Simulated runs on the same entries, with real chrF++ counts."""

from itertools import combinations

import numpy as np

from mt_eval_harness._compare.statistics.all_pairs import p_values
from mt_eval_harness._metrics.chance import mismatched
from mt_eval_harness._metrics.chrf import ChrfPlusPlus
from mt_eval_harness._scoring.matrix import MetricTraits, RowMatrix
from mt_eval_harness.metrics import Segment

KEY = "chrf_plus_plus"
TRAITS = {KEY: MetricTraits.of(KEY, ChrfPlusPlus)}


def pool(systems, references):
    """Each system's rows and chance rows for each entry."""
    found = []
    for outputs in systems:
        segments = [Segment(r, (r,), o) for r, o in zip(references, outputs, strict=True)]
        found.append([ChrfPlusPlus().rows(own) for own in (segments, mismatched(segments))])
    return np.array(found, float)


def drawn(rows, rng, size=None):
    """A run that takes each of the first entries' outputs from any of the systems."""
    size = size or rows.shape[2]
    own = rows[rng.integers(len(rows), size=size), :, np.arange(size)]
    return RowMatrix(TRAITS, {KEY: own[:, 0]}, {KEY: own[:, 1]})


def tested(runs):
    leads = [run.overall()["lead"] for run in runs]
    deltas = np.array([one - other for one, other in combinations(leads, 2)])
    return p_values(runs, {"lead": deltas})["lead"]


def family_wise_error(rows, runs, simulations, seed=0):
    """How often any two of these equally good runs are told apart."""
    rng = np.random.default_rng(seed)
    least = [
        min(tested([drawn(rows, rng) for _ in range(runs)]).adjusted) for _ in range(simulations)
    ]
    return np.mean(np.array(least) < 0.05)
