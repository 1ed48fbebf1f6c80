"""How often equal runs seem to differ: python tests/benchmarks/many_runs.py AMERICASNLP_FOLDER"""

import random
import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])

import many_runs

SIMULATIONS = {2: 4000, 10: 4000, 40: 2000}


def lines(name, size):
    return (DATA / "bzd" / name).read_text("utf-8").splitlines()[:size]


def mixtures(number, size):
    """Systems that take each word from either of the shared task's two baselines."""
    rng, both = random.Random(0), [lines(f"dev.{name}", size) for name in ("helsinki", "sheffield")]
    pairs = [list(zip(a.split(), b.split(), strict=False)) for a, b in zip(*both, strict=True)]
    return [[" ".join(map(rng.choice, pair)) for pair in pairs] for _ in range(number)]


DATA = Path(sys.argv[1])
rows = many_runs.pool(mixtures(30, 200), lines("dev.bzd", 200))
for runs, simulations in SIMULATIONS.items():
    rate = many_runs.family_wise_error(rows, runs, simulations)
    print(f"{runs} runs: {rate:.1%} of {simulations:,} simulations", flush=True)
