"""Scoring speed against the sacrebleu CLI: python tests/benchmarks/speed.py AMERICASNLP_FOLDER

Each command runs as a whole process, in turn with its peer. The median time is given, and the
highest peak of memory. Needs Linux or macOS.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

BIN = Path(sys.executable).parent
ROUNDS = 3
LENGTH = 110


def write_texts(folder, size):
    """Real sentences, joined in seeded pairs to about LENGTH characters; two systems that err."""
    rng = random.Random(0)
    pairs = [
        pair
        for code in ("aym", "bzd", "hch")
        for pair in zip(
            *(
                (folder / code / f"train.{side}").read_text("utf-8").split("\n")
                for side in ("es", code)
            ),
            strict=True,
        )
        if all(15 < len(text.strip()) < LENGTH for text in pair)
    ]
    words = [word for _, target in pairs for word in target.split()]
    sides = {"src": [], "ref": [], "a": [], "b": []}
    for _ in range(size):
        source = reference = ""
        while len(reference) < LENGTH - 25:
            more = rng.choice(pairs)
            source, reference = f"{source} {more[0].strip()}", f"{reference} {more[1].strip()}"
        sides["src"].append(source.strip())
        sides["ref"].append(reference.strip())
        for name, wrong in (("a", 0.4), ("b", 0.42)):
            sides[name].append(
                " ".join(
                    rng.choice(words) if rng.random() < wrong else w for w in reference.split()
                )
            )
    for name, lines in sides.items():
        Path(f"{name}{size}").write_text("\n".join(lines) + "\n", "utf-8")
    return mean(map(len, sides["ref"]))


def measure(command):
    """Seconds and peak MiB."""
    program, *arguments = command.split()
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([BIN / program, *arguments], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - started, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def in_turn(*commands, rounds=ROUNDS):
    taken = [[measure(command) for command in commands] for _ in range(rounds)]
    return [(median(s for s, _ in own), max(m for _, m in own)) for own in zip(*taken, strict=True)]


def run(size, system="a"):
    corpus = f"--source-file src{size} --reference-file ref{size}"
    return f"mt-eval run {corpus} --hypotheses {system}{size}"


def show(work, peer, ours, ratio):
    both = " | ".join(f"{seconds:.2f} s, {memory:,.0f} MiB" for seconds, memory in (peer, ours))
    print(f"| {work} | {both} | {ratio} |", flush=True)


def main(data):
    # A child's peak memory starts from its parent's, so the texts are made in a child of their own.
    subprocess.run([sys.executable, __file__, data, "texts"], check=True)
    two = "--metrics chrf_plus_plus,bleu"
    peer = "sacrebleu ref10000 -m bleu chrf --chrf-word-order 2 -f text -i a10000"
    print("| Work | Peer | Ours | Ratio |\n|---|---|---|---|")
    theirs, ours, default = in_turn(f"{peer} --confidence", f"{run(10000)} {two}", run(10000))
    show("chrF++ and BLEU with intervals", theirs, ours, f"{theirs[0] / ours[0]:.1f} times faster")
    show("Our default metrics", theirs, default, f"{theirs[0] / default[0]:.1f} times faster")
    for system in "ab":
        measure(f"{run(10000, system)} {two} -o pair")
    theirs, paired = in_turn(f"{peer} b10000 --paired-ar", "mt-eval compare pair/*.json")
    show("Two systems, 10,000 trials", theirs, paired, f"{theirs[0] / paired[0]:.1f} times faster")
    for name, flags, small in (("chrF++ and BLEU", two, ours), ("default metrics", "", default)):
        (large,) = in_turn(f"{run(100000)} {flags}", rounds=1)
        show(
            f"100,000 sentences, {name}",
            small,
            large,
            f"{large[0] / small[0]:.1f} times our 10,000",
        )
    ten, *listings = in_turn(run(10), "mt-eval --help", "mt-eval list plugins", rounds=7)
    for name, listing in zip(("--help", "list plugins"), listings, strict=True):
        show(f"`{name}`", ten, listing, f"{listing[0] / ten[0]:.2f} of a run of ten")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if sys.argv[2:]:
        lengths = [write_texts(folder, size) for size in (10, 100_000, 10_000)]
        print(f"References have {lengths[-1]:.0f} characters on average.", flush=True)
    else:
        __file__ = str(Path(__file__).resolve())
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            main(folder)
