"""Which tricks gain on which score: python tests/benchmarks/tricks.py LANGUAGE...

The languages are azz, aym, bzd and hch. Each trick is set against the run that it was played on.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])

import tricks
from mt_eval_harness.comparison import compare

KEYS = "chrf_plus_plus", "composite", "lead", "predicted_rating"

print("| System | Tricks | " + " | ".join(f"Raise {key}" for key in KEYS) + " | Win |")
with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    for language in sys.argv[1:]:
        settings, training = tricks.corpus(language)
        good = tricks.lexicon(language, settings)
        for honest in (good, tricks.weakened(good, training, settings)):
            logs = tricks.against_tricks(honest, training, **settings)
            results = {name: compare([log, honest]) for name, log in logs.items()}
            gains = [p["metric"] for r in results.values() for p in r["pairs"] if p["delta"] > 0]
            wins = [name for name, log in logs.items() if results[name]["winner"] == log["run_id"]]
            cells = f"{language}, {honest['condition']}", len(logs), *map(gains.count, KEYS)
            print("|", " | ".join(map(str, [*cells, ", ".join(wins) or "none"])), "|", flush=True)
