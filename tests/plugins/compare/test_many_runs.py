"""The tests between any number of runs."""

import numpy as np
import pytest

import many_runs
from many_runs import KEY, TRAITS, drawn
from mt_eval_harness._compare.statistics import all_pairs
from mt_eval_harness._compare.statistics.ranking import rank
from mt_eval_harness._scoring.matrix import RowMatrix
from support import sentences, spoilt

R = sentences(100)


def pool(share):
    return many_runs.pool([spoilt(R, share, seed) for seed in range(12)], R)


@pytest.mark.slow
@pytest.mark.parametrize(("runs", "simulations"), [(2, 200), (4, 40), (10, 100), (40, 20)])
def test_equal_runs_are_seldom_told_apart(runs, simulations):
    """tests/benchmarks/many_runs.py measures the rate closely. This catches a gross fault."""
    allowed = 0.05 + 2.5 * (0.05 * 0.95 / simulations) ** 0.5
    assert many_runs.family_wise_error(pool(0.4), runs, simulations) <= allowed


@pytest.mark.slow
def test_a_clear_winner_among_a_hundred_is_first():
    rng, usual = np.random.default_rng(0), pool(0.5)
    runs = [*(drawn(usual, rng) for _ in range(99)), drawn(pool(0.25), rng)]
    figures, _ = rank(runs, ["lead"])
    assert figures[-1]["ranks"]["lead"] == [1, 1]
    assert min(run["ranks"]["lead"][0] for run in figures[:-1]) == 2


@pytest.mark.slow
def test_the_shortcut_for_many_runs_agrees_with_scoring_every_trial(monkeypatch):
    rng = np.random.default_rng(1)
    runs = [drawn(pool(share), rng) for share in (0.1, 0.36, 0.4, 0.4, 0.44, 0.9)]
    short = many_runs.tested(runs)
    monkeypatch.setattr(all_pairs, "_MOST_SCORED_IN_FULL", 6)
    full = many_runs.tested(runs)
    assert any(0.05 < p < 0.5 for p in full.adjusted)
    assert short.alone == pytest.approx(full.alone, abs=0.01)
    assert short.adjusted == pytest.approx(full.adjusted, abs=0.01)


@pytest.mark.parametrize("size", [100, 2500])
def test_among_many_runs_a_few_changed_entries_are_still_no_difference(size):
    good, poor = (np.tile(pool(share)[0], (1, 25, 1))[:, :size] for share in (0, 0.9))
    runs = []
    for changed in (0, 0, 1, 2, 3, 4):
        rows = np.concatenate([good[:, :changed], poor[:, changed:]], axis=1)
        runs.append(RowMatrix(TRAITS, {KEY: rows[0]}, {KEY: rows[1]}))
    found = many_runs.tested(runs)
    assert found.alone[:5] == pytest.approx([1, 1, 1 / 2, 1 / 4, 1 / 8], abs=0.015)
    assert min(found.adjusted) > 0.1
