"""Whether the marks and the memory help: python tests/benchmarks/loop.py DATA_FOLDER

A corpus's references stand in for a speaker's corrections. The method is learned-lexicon.
"""

import csv
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from sacrebleu import CHRF

from mt_eval_harness.corpus import read_corpus

PARTS, START, BAND = 10, 300, 6


def pairs_of(spec):
    return [(" ".join(e.source.split()), e.references[0]) for e in read_corpus(spec).entries]


def corpora(data):
    """Each one's name, languages, training pairs and test pairs."""
    yield "Nahuatl", ("es", "azz"), pairs_of("axolotl-azz-train"), pairs_of("axolotl-azz-dev")
    sami = (pairs_of(data / f"nob-sme/{split}.tsv") for split in ("train", "dev"))
    yield "Northern Sami", ("nb", "sme"), *sami
    folder = data / "americasnlp/hch"
    sides = (
        [(folder / f"{split}.{code}").read_text("utf-8").splitlines() for code in ("es", "hch")]
        for split in ("train", "dev")
    )
    yield "Wixarika", ("es", "hch"), *(list(zip(*own, strict=True)) for own in sides)


def chrf(outputs, pairs):
    return CHRF(word_order=2).corpus_score(outputs, [[text for _, text in pairs]]).score


class Project:
    def __init__(self, folder, languages, training):
        self.folder = Path(folder)
        self.table("train.csv", "reference", training)
        settings = {"source-locale": languages[0], "target-locale": languages[1]}
        settings |= {"method": "learned-lexicon", "train": "train.csv"}
        lines = [f'{key} = "{value}"\n' for key, value in settings.items()]
        (self.folder / "c.toml").write_text("".join(lines))

    def table(self, name, column, pairs):
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("source", column), *pairs])
        return name

    def command(self, *arguments, text=None):
        command = [sys.executable, "-m", "mt_eval_harness", *arguments]
        done = subprocess.run(command, cwd=self.folder, input=text, capture_output=True, text=True)
        assert done.returncode in (0, 3), done.stderr
        return done.stdout

    def translate(self, pairs, *flags):
        text = "".join(f"{source}\n" for source, _ in pairs)
        return self.command("translate", "--config=c.toml", *flags, text=text).splitlines()


def marks(project, test):
    """chrF++ and words, for the thirds with fewest and most marks of each band of like lengths."""
    project.translate(test, "--sheet=s.html")
    page = (project.folder / "s.html").read_text("utf-8")
    lines = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["screens"]
    references = dict(test)
    lines = [line for line in lines if line["source"] in references]
    random.Random(0).shuffle(lines)
    lines.sort(key=lambda line: len(line["source"].split()))
    thirds = [], []
    for start in range(0, len(lines) - BAND + 1, BAND):
        band = random.Random(start).sample(lines[start : start + BAND], BAND)
        band.sort(key=lambda line: sum(own.count(",") + 1 for _, own in line["marks"]))
        thirds[0].extend(band[: BAND // 3])
        thirds[1].extend(band[-BAND // 3 :])
    for third in thirds:
        pairs = [(line["source"], references[line["source"]]) for line in third]
        length = statistics.mean(len(source.split()) for source, _ in pairs)
        yield f"{chrf([line['draft'] for line in third], pairs):.1f} ({length:.1f} words)"


def loop(project, test):
    """For each part, chrF++ with the earlier parts learnt, and without."""
    size = len(test) // PARTS
    plain = project.translate(test)
    for start in range(0, size * PARTS, size):
        part = test[start : start + size]
        drafts = project.translate(part, "--memory=m.csv")
        yield chrf(drafts, part), chrf(plain[start : start + size], part)
        project.command(
            "learn", project.table(f"{start}.csv", "correction", part), "--memory=m.csv"
        )
    again = project.translate(test[: size * PARTS], "--memory=m.csv")
    approved = {}
    for source, text in test:
        approved.setdefault(source, set()).add(text.strip())
    same = sum(text in approved[source] for text, (source, _) in zip(again, test, strict=False))
    print(f"  {same} of {len(again)} came back word for word")


if __name__ == "__main__":
    for name, languages, training, test in corpora(Path(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            fewest, most = marks(Project(folder, languages, training), test)
            print(f"{name}: fewest marks {fewest}, most marks {most}")
        for start in random.Random(0).sample(training, START), training:
            with tempfile.TemporaryDirectory() as folder:
                scores = list(loop(Project(folder, languages, start), test))
            gains = " ".join(f"{new - old:+.1f}" for new, old in scores)
            late = [f"{statistics.mean(own):.1f}" for own in zip(*scores[5:], strict=True)]
            print(f"  from {len(start)} pairs: {gains}; parts 6 to 10: {late[1]} to {late[0]}")
