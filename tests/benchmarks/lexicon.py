"""Quality and time of learned-lexicon: python tests/benchmarks/lexicon.py AMERICASNLP_FOLDER"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(name, *flags):
    with tempfile.TemporaryDirectory() as logs:
        command = [sys.executable, "-m", "mt_eval_harness", "run", "--method=learned-lexicon"]
        started = time.perf_counter()
        subprocess.run(
            [*command, *flags, "-o", logs, "--no-cache"], check=True, capture_output=True
        )
        seconds = time.perf_counter() - started
        log = json.loads(next(Path(logs).glob("*.json")).read_text("utf-8"))
    given = " ".join(entry["predicted"] for entry in log["entries"])
    wanted = " ".join(entry["references"][0] for entry in log["entries"])
    low, high = log["intervals"]["chrf_plus_plus"]
    print(
        f"| {name} | {log['scores']['chrf_plus_plus']:.1f} [{low:.1f}, {high:.1f}] "
        f"| {log['scores']['bleu']:.1f} "
        f"| {len(given) / len(wanted):.2f} | {len(given.split()) / len(wanted.split()):.2f} "
        f"| {seconds:.1f} |"
    )


if __name__ == "__main__":
    print("| Target | chrF++ [95%] | BLEU | Length, characters | Length, words | Seconds |")
    measure("azz", "--corpus=axolotl-azz-dev")
    for code in ("aym", "bzd", "hch"):
        folder = Path(sys.argv[1]) / code
        measure(
            code,
            *("--source-file", folder / "dev.es", "--reference-file", folder / f"dev.{code}"),
            *("--train", folder / "train.es", "--train-reference-file", folder / f"train.{code}"),
        )
