"""Speed and growth: python tests/benchmarks/speed.py AMERICASNLP_FOLDER MT_EVAL_OF_0.2.0 [PART]...

Each command runs as a whole process at a terminal, in turn with its peer. The median time is given,
and the highest peak of memory of any one process. Needs Linux or macOS.
"""

import contextlib
import os
import pty
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

BIN = Path(sys.executable).parent
TEXTS = Path(__file__).resolve().with_name("texts.py")
ROUNDS = 3
TWO = "--metrics chrf_plus_plus,bleu"


def measure(command):
    """Seconds and peak MiB."""
    program, *arguments = command.split()
    ours, theirs = pty.openpty()
    started = time.perf_counter()
    process = subprocess.Popen([BIN / program, *arguments], stdout=theirs, stderr=theirs)
    os.close(theirs)
    said = b""
    with contextlib.suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
        while more := terminal.read(65536):
            said = said[-2000:] + more
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed: {command}\n{said.decode(errors='replace')}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return time.perf_counter() - started, usage.ru_maxrss / unit


def in_turn(*commands, rounds=ROUNDS):
    taken = [[measure(command) for command in commands] for _ in range(rounds)]
    return [(median(s for s, _ in own), max(m for _, m in own)) for own in zip(*taken, strict=True)]


def run(size, system="a"):
    corpus = f"--source-file src{size} --reference-file ref{size}"
    return f"mt-eval run {corpus} --hypotheses {system}{size}"


def show(work, *measured, ratio):
    cells = " | ".join(f"{seconds:.2f} s, {memory:,.0f} MiB" for seconds, memory in measured)
    print(f"| {work} | {cells} | {ratio} |", flush=True)


def faster(work, peer, ours):
    show(work, peer, ours, ratio=f"{peer[0] / ours[0]:.1f} times faster")


def share(work, peer, ours):
    show(work, peer, ours, ratio=f"{ours[0] / peer[0]:.2f} of the time")


def scoring(data, old):
    peer = "sacrebleu ref10000 -m bleu chrf --chrf-word-order 2 -f text -i a10000"
    ours = f"{run(10000)} {TWO}", run(10000)
    earlier = (command.replace("mt-eval", old) for command in ours)
    theirs, *found = in_turn(f"{peer} --confidence", *ours, *earlier)
    names = "chrF++ and BLEU", "Default metrics"
    for name, own in zip([*names, *(f"{n}, version 0.2.0" for n in names)], found, strict=True):
        faster(name, theirs, own)
    for system in "ab":
        measure(f"{run(10000, system)} {TWO} -o pair")
    faster("compare", *in_turn(f"{peer} b10000 --paired-ar", "mt-eval compare pair/*", rounds=3))


def lexicon(folder, language):
    return (
        f"run --source-file {folder}/dev.es --reference-file {folder}/dev.{language} "
        f"--train {folder}/train.es --train-reference-file {folder}/train.{language} "
        "--method learned-lexicon"
    )


def learning(data, old):
    words = f"{lexicon(data / 'hch', 'hch')} --no-cache"
    faster("learned-lexicon", *in_turn(f"{old} {words}", f"mt-eval {words}", rounds=3))


def starting(data, old):
    for words in "--help", "list plugins":
        share(words, *in_turn(f"{old} {words}", f"mt-eval {words}", rounds=21))


def short_pairs(data, number):
    """Real ones, since the joined sentences overlap, and folds would have to keep them together."""
    sides = ((data / f"bzd/train.{side}").read_text("utf-8").split("\n") for side in ("es", "bzd"))
    pairs = [
        "\t".join(" ".join(text.replace('"', "").split()) for text in pair)
        for pair in zip(*sides, strict=True)
    ]
    return random.Random(0).sample(pairs, number)


def growth(data, old):
    measure(f"mt-eval {lexicon(data / 'hch', 'hch')} --ids 0 -o trained")
    (trained,) = Path("trained").glob("*.json")
    found = []
    for size in 1000, 10_000:
        for system in "ab":
            measure(f"{run(size, system)} --condition {system} -o logs{size}")
        logs, few = f"logs{size}/*.json", size * 3 // 10
        sources, references = (
            Path(f"{n}{size}").read_text("utf-8").splitlines() for n in ("src", "ref")
        )
        rows = [
            f"{source}\t{reference}" for source, reference in zip(sources, references, strict=True)
        ]
        Path(f"fixes{size}.tsv").write_text("\n".join(["source\tcorrection", *rows[::2]]), "utf-8")
        Path(f"pairs{size}.tsv").write_text(
            "\n".join(["source\treference", *short_pairs(data, few)]), "utf-8"
        )
        shutil.copy(f"src{size}", f"src{size}.txt")
        memory = f"--memory memory{size}.tsv"
        commands = {
            "run": run(size),
            "compare": f"mt-eval compare {logs}",
            "diagnose": f"mt-eval diagnose logs{size}/*_a_*.json",
            "dashboard": f"mt-eval dashboard {logs}",
            "try": f"mt-eval try --corpus pairs{size}.tsv -o tried{size}",
            "learn": f"mt-eval learn fixes{size}.tsv {memory} --by Ana --training yes",
            "translate": f"mt-eval translate --report {trained} src{size}.txt {memory}",
        }
        found.append(in_turn(*commands.values(), rounds=1))
    for name, small, large in zip(commands, *found, strict=True):
        ratio = f"{large[0] / small[0]:.1f} and {large[1] / small[1]:.1f}"
        show(f"`{name}`", small, large, ratio=ratio)


if __name__ == "__main__":
    data, old = Path(sys.argv[1]).resolve(), str(Path(sys.argv[2]).absolute())
    parts = {part.__name__: part for part in (learning, scoring, starting, growth)}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["MT_EVAL_HOME"] = str(Path(scratch, "home"))
        # A child's peak memory starts from its parent's, so another process makes the texts.
        subprocess.run([sys.executable, TEXTS, data, "1000", "10000"], check=True)
        for name in sys.argv[3:] or parts:
            parts[name](data, old)
