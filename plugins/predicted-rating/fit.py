"""Fit the weights, and print how well each score agrees with people.

python plugins/predicted-rating/fit.py RATINGS_FOLDER [--write]

The folder has a TSV file for each set, with the columns lang, system, source, reference, output,
human and rater. With --write, the weights replace those in the package.

The fit is a ridge regression on each rating's rank in its set, with the sets weighted equally and
no negative weight. Part of its gain over chrF++ comes from counting lost and added words, of which
a long sentence has more. People rate long sentences lower too, but that helps little in ranking
systems, so the source's length itself is no feature.
"""

import csv
import json
import sys
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import attrs
import numpy as np
from sacrebleu.metrics import CHRF

from mt_eval_harness.metrics import Segment
from mt_eval_harness.text import nfc
from mt_eval_predicted_rating.features import Features
from mt_eval_predicted_rating.metric import rating
from mt_eval_semantic_score.metric import SemanticScore

WEIGHTS = Path(__file__).parent / "src/mt_eval_predicted_rating/weights.json"
CREDIT = (
    "Fitted to the work of the raters of WMT21 (Akhbardeh et al. 2021), WMT22 (Kocmi et al. 2022), "
    "IndicMT Eval (Sai et al. 2023; Singh et al. 2024), AfriMTE (Wang et al. 2024) and AmericasNLP "
    "2025 (de Gibert et al. 2025)."
)
RIDGE, SWEEPS = 0.3, 300


@attrs.frozen(eq=False)
class Ratings:
    languages: list[str]
    """The source's and the target's."""
    segments: list[Segment]
    features: list[dict[str, float]]
    systems: np.ndarray
    human: np.ndarray
    """As z-scores by rater."""


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    segments = [Segment(nfc(r["source"]), (nfc(r["reference"]),), nfc(r["output"])) for r in rows]
    features = Features({segment.references[0] for segment in segments})
    human, raters = (
        np.array([float(r["human"]) for r in rows]),
        np.array([r["rater"] for r in rows]),
    )
    for own in (raters == rater for rater in set(raters)):
        human[own] = (human[own] - human[own].mean()) / (human[own].std() or 1)
    found = [features.of(s.source, s.references[0], s.predicted) for s in segments]
    systems = np.array([r["system"] for r in rows])
    return Ratings(rows[0]["lang"].split("-"), segments, found, systems, human)


def ranks(values):
    """From 0 to 1. Ties share their mean rank."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group] / len(values)


def fit(sets):
    """Ridge regression on each rating's rank in its set, with the sets weighted equally.

    No weight may be negative, so that no fault can raise a score.
    """
    gram = moment = 0
    for ratings in sets:
        table = np.array([list(features.values()) for features in ratings.features])
        table -= table.mean(axis=0)
        gram = gram + table.T @ table / len(table)
        moment = moment + table.T @ ranks(ratings.human) / len(table)
    gram, weights = gram + RIDGE * np.diag(np.diag(gram)), np.zeros(len(gram))
    for n in list(range(len(weights))) * SWEEPS:
        weights[n] = max(0, weights[n] + (moment[n] - gram[n] @ weights) / gram[n, n])
    return dict(zip(sets[0].features[0], weights.round(4).tolist(), strict=True))


def scores(ratings, sets):
    """Ours, fitted to no set that has its target language; chrF++; and the semantic score."""
    weights = fit([other for other in sets if ratings.languages[1] not in other.languages])
    semantic = SemanticScore(SemanticScore.Options("surface"), SimpleNamespace(target=None))
    chrf = CHRF(word_order=2)
    return np.array(
        [
            [rating(features, weights) for features in ratings.features],
            [chrf.sentence_score(s.predicted, s.references).score for s in ratings.segments],
            [row[0] for row in semantic.rows(ratings.segments)],
        ]
    )


def spearman(ratings, table):
    return np.corrcoef([ranks(ratings.human), *map(ranks, table)])[0, 1:]


def system_pairs(ratings, table):
    """For each two named systems, whether each score's mean puts them in people's order."""
    rows = np.vstack([ratings.human, table])
    means = [rows[:, ratings.systems == name].mean(axis=1) for name in set(ratings.systems)]
    return [(one > other)[1:] == (one > other)[0] for one, other in combinations(means, 2)]


def main(folder, write):
    sets = [read(path) for path in sorted(folder.glob("*.tsv"))]
    print("| Set | Predicted rating | chrF++ | Semantic score |\n|---|---|---|---|")
    found, pairs = [], []
    for ratings in sets:
        table = scores(ratings, sets)
        found.append(spearman(ratings, table))
        pairs += system_pairs(ratings, table)
        print(f"| {'-'.join(ratings.languages)} |", *(f"{value:.3f} |" for value in found[-1]))
    print("| Mean |", *(f"{value:.3f} |" for value in np.mean(found, axis=0)))
    print(f"| Of {len(pairs)} system pairs |", *(f"{n} |" for n in np.sum(pairs, axis=0)))
    if write:
        WEIGHTS.write_text(json.dumps({"credit": CREDIT, "weights": fit(sets)}, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--write" in sys.argv[2:])
