"""The time of an offline `try` on 2,000 pairs: python tests/benchmarks/trying.py NOB_SME_FOLDER"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

if __name__ == "__main__":
    data = Path(sys.argv[1]).absolute()
    pairs = (data / "train.tsv").read_text("utf-8").splitlines(keepends=True)[:2000]
    command = [sys.executable, "-m", "mt_eval_harness", "try", "--corpus=pairs.tsv"]
    command += ["--source-locale=nb", "--target-locale=se", f"--dictionary={data}/dictionary.tsv"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pairs.tsv").write_text("".join(pairs), "utf-8")
        for name in ("The first time", "Again"):
            started = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            print(f"{name}: {time.perf_counter() - started:.1f} s")
