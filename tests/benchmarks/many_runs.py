"""Many runs: python tests/benchmarks/many_runs.py AMERICASNLP_FOLDER [MT_EVAL_OF_0.1.0]

Gives the family-wise error by simulation. With the older command, it times `compare` on 50 runs
of 300 entries beside it instead.
"""

import contextlib
import random
import sys
import tempfile
from pathlib import Path

from speed import in_turn, measure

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


def errors():
    rows = many_runs.pool(mixtures(30, 200), lines("dev.bzd", 200))
    for runs, simulations in SIMULATIONS.items():
        rate = many_runs.family_wise_error(rows, runs, simulations)
        print(f"{runs} runs: {rate:.1%} of {simulations:,} simulations", flush=True)


def speed(old):
    for name in ("dev.es", "dev.bzd"):
        Path(name).write_text("\n".join(lines(name, 300)), "utf-8")
    for number, outputs in enumerate(mixtures(50, 300)):
        Path(f"s{number}").write_text("\n".join(outputs) + "\n", "utf-8")
        flags = f"run --source-file dev.es --reference-file dev.bzd --hypotheses s{number}"
        measure(f"{old} {flags} -o old")
        measure(f"mt-eval {flags} -o new")
    commands = f"{old} compare old/*", "mt-eval compare new/*", "mt-eval compare old/*"
    found = in_turn(*commands, rounds=3)
    for command, (seconds, memory) in zip(commands, found, strict=True):
        print(f"{command}: {seconds:.1f} s, {memory:.0f} MiB, {found[0][0] / seconds:.1f} times")


DATA, *OLD = (Path(name).resolve() for name in sys.argv[1:])
with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    speed(*OLD) if OLD else errors()
