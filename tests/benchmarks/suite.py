"""Suites and lists of runs: python tests/benchmarks/suite.py AMERICASNLP_FOLDER

Each command runs as a whole process. Memory is the highest sum, over the command and all of its
processes, of each one's proportional share. Needs Linux, and psutil, which Dask brings.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

MT_EVAL = Path(sys.executable).with_name("mt-eval")
ROUNDS = 3
SUITE = """
corpora = ["aym", "bzd", "hch"]
source-file = "{data}/{{corpus}}/dev.es"
reference-file = "{data}/{{corpus}}/dev.{{corpus}}"
[systems.own]
method = "{method}"
folds = 2
sweep = {{ batch-size = {sizes} }}
"""


def measure(*words, watch=False):
    """Seconds, and with `watch` the peak MiB."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([MT_EVAL, *words], **quiet) as process:
        while watch and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(own.memory_full_info().pss for own in family))
            time.sleep(0.1)
    assert process.returncode == 0, words
    return time.perf_counter() - started, peak / 2**20


def afresh(method, cells, jobs, watch=False):
    shutil.rmtree("eval", ignore_errors=True)
    sizes = list(range(20, 20 + cells // 3))
    Path("suite.toml").write_text(SUITE.format(data=DATA, method=method, sizes=sizes))
    return measure("suite", "suite.toml", f"--jobs={jobs}", watch=watch)


DATA = Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    rounds = [[afresh("learned-lexicon", 12, jobs)[0] for jobs in (1, 2)] for _ in range(ROUNDS)]
    one, two = map(median, zip(*rounds, strict=True))
    print(f"12 cells: {one:.1f} s with one job, {two:.1f} s with two ({two / one:.2f})")
    print(f"Again, with nothing to do: {measure('suite', 'suite.toml', '--jobs=2')[0]:.1f} s")
    for cells in (12, 120):
        print(f"{cells} cells, two jobs: {afresh('copy-source', cells, 2, True)[1]:.0f} MiB")
    print(f"table of those logs: {measure('table', 'eval/logs')[0]:.1f} s")
    logs = sorted(Path("eval/logs").glob("*.json"))
    for number in range(1000 - len(logs)):
        text = logs[number % len(logs)].read_text("utf-8")
        copy = text.replace('"run_id": "', f'"run_id": "{number}', 1)
        Path(f"eval/logs/{number}.json").write_text(copy, "utf-8")
    seconds = median(measure("list", "runs")[0] for _ in range(ROUNDS))
    print(f"list runs, 1,000 logs: {seconds:.1f} s")
