"""How well the semantic score and chrF++ agree with human ratings of meaning, and its speed.

Run from the repository: python tests/benchmarks/semantic.py [DATA_FOLDER]

The ratings are those of the annotators of AmericasNLP 2025's task 3, for 100 translations each into
Bribri and Nahuatl. They are no held-out test. The formula's constants were set beforehand and gave
a mean of 0.506, but three of its rules came from reading these entries: a number that is spelt out
is not wrong, a name may differ by an accent, and a number has a minimum weight.
"""

import csv
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sacrebleu.metrics import CHRF

from mt_eval_harness.metrics import Segment
from mt_eval_semantic_score.metric import SemanticScore

RESAMPLES, SEED = 10_000, 0


def surface_scores(segments):
    metric = SemanticScore(SemanticScore.Options("surface"), SimpleNamespace(target=None))
    return [row[0] for row in metric.rows(segments)]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def ratings(records):
    """The human rating, our score and chrF++ of each translation, as three rows."""
    segments = [
        Segment(r["Spanish"], (r["Reference Translation"],), r["Candidate Translation"])
        for r in records
    ]
    chrf = [CHRF(word_order=2).sentence_score(s.predicted, s.references).score for s in segments]
    return np.array(
        [[float(r["Semantics Score"]) for r in records], surface_scores(segments), chrf]
    )


def ranks(values):
    """Ties share their mean rank."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group]


def correlations(table):
    """Spearman's for our score, for chrF++, and their difference."""
    _, ours, chrf = np.corrcoef([ranks(row) for row in table])[0]
    return np.array([ours, chrf, ours - chrf])


def agreement(folder):
    files = {path.stem: read(path) for path in sorted(folder.glob("*.csv"))}
    # Each source has several rated translations in each language, so whole sources are resampled.
    sources = sorted({r["Spanish"].strip() for records in files.values() for r in records})
    draws = np.random.default_rng(SEED).integers(len(sources), size=(RESAMPLES, len(sources)))
    times = [np.ones_like(draws[0]), *(np.bincount(draw, minlength=len(sources)) for draw in draws)]
    found = {}
    for name, records in files.items():
        table, source = ratings(records), [sources.index(r["Spanish"].strip()) for r in records]
        found[name] = np.array([correlations(table.repeat(t[source], axis=1)) for t in times])
    print(f"{sum(map(len, files.values()))} ratings, {len(sources)} sources\n")
    found["mean"] = np.mean(list(found.values()), axis=0)
    print("| Ratings | Semantic score | chrF++ | Difference |\n|---|---|---|---|")
    for name, values in found.items():
        cells = zip(values[0], *np.percentile(values[1:], [2.5, 97.5], axis=0), strict=True)
        print(f"| {name} |", *("{:.3f} [{:.2f}, {:.2f}] |".format(*cell) for cell in cells))


def speed(folder):
    names = "src.en", "ref.A.liv", "hyp.TartuNLP.liv"
    files = [(folder / f"generaltest2022.en-liv.{n}").read_text("utf-8") for n in names]
    lines = [[line[:170] for line in file.splitlines()] for file in files]
    segments = [Segment(s, (r,), p) for s, r, p in zip(*lines, strict=True)]
    segments = [segments[n % len(segments)] for n in range(10_000)]
    start = time.process_time()
    surface_scores(segments)
    length = np.mean([len(segment.predicted) for segment in segments])
    print(
        f"\n10,000 outputs of {length:.0f} characters: {time.process_time() - start:.2f} s of CPU"
    )


if __name__ == "__main__":
    data = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[3] / "shared/data")
    agreement(data / "human-ratings")
    speed(data / "wmt22-en-liv")
