"""The scores, their intervals, the verdict and the agreement."""

import csv
import random
from collections import defaultdict

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mt_eval_review.agreement import alpha
from mt_eval_review.ratings import Rating
from mt_eval_review.scores import scores
from simulated_review import Design, coverage, plan_of
from support import sentences, shared, write


@pytest.mark.slow
def test_the_verdict_is_the_speakers(review):
    made = review()
    rng = random.Random(0)
    means = {"good": 2, "fair": 3, "poor": 4}
    rows = [
        (who, n, run, mean + rng.choice([-1, 0, 0, 1]), 6 - mean)
        for who in ("ana", "ben")
        for n in range(24)
        for run, mean in means.items()
    ]
    made.rate(rows, columns="reviewer id run meaning fluency")
    results = made.results()
    assert results["order"] == [made.id_of[name] for name in ("poor", "fair", "good")]
    assert (results["ranked_by"], results["winner"]) == ("speaker_meaning", made.id_of["poor"])
    assert "For fluency, good is rated best" in results["verdict"]
    for run in results["runs"]:
        low, high = run["intervals"]["speaker_meaning"]
        mean = np.mean([row[3] for row in rows if row[2] == run["name"]])
        assert low < run["scores"]["speaker_meaning"] == pytest.approx(mean) and mean < high
        assert run["rated"] == 24
    table = np.array([row[3] for row in rows]).reshape(2, -1)
    expected = krippendorff.alpha(table, level_of_measurement="ordinal")
    assert results["agreement"] == pytest.approx(
        {"speaker_meaning": expected, "speaker_fluency": 1}
    )
    assert results["metric_agreement"]["chrf_plus_plus"] < -0.5
    text = " ".join(made("results").stdout.split())
    assert "not the community's consent" in text and "No automatic metric agrees" in text


def test_too_few_ratings_name_no_winner_and_say_how_many_more(review):
    made = review()
    assert (made.results()["winner"], made.results()["entries_needed"]) == (None, 20)
    made.rate([("ana", n, run, s) for n in range(3) for run, s in (("good", 5), ("fair", 2))])
    assert "nobody has rated poor" in made.results()["verdict"]
    made.rate([("ana", n, "poor", 1) for n in range(3)])
    results = made.results()
    assert results["winner"] is None and "about 17 more entries" in results["verdict"]
    assert results["agreement"] == {"speaker_meaning": None, "speaker_fluency": None}


@pytest.mark.slow
def test_a_harsh_reviewer_does_not_decide_the_order(review):
    """She rates most of the better run, which therefore has the lower plain mean."""
    made = review(size=60)
    rows = []
    for n in range(60):
        for run, worth, is_hers in ("good", 5, n % 6), ("fair", 4, not n % 5), ("poor", 3, n % 2):
            rows.append(("harsh", n, run, worth - 2) if is_hers else ("kind", n, run, worth))
    made.rate(rows)
    plain = {run: np.mean([row[3] for row in rows if row[2] == run]) for run in made.id_of}
    assert plain["fair"] > plain["good"]
    found = made.scores()
    assert [found["good"] - found[run] for run in ("fair", "poor")] == pytest.approx([1, 2])
    assert made.results()["winner"] == made.id_of["good"]


@pytest.mark.slow
def test_hard_entries_do_not_decide_the_order(review):
    made = review(size=60)
    easy = [("ana", n, run, 5) for n in range(20) for run in ("fair", "poor")]
    both = {"good": 3, "fair": 2, "poor": 1}.items()
    hard = [("ana", n, "good", 2) for n in range(40, 60)]
    made.rate(easy + [("ana", n, run, s) for n in range(20, 40) for run, s in both] + hard)
    assert made.results()["winner"] == made.id_of["good"]


@pytest.mark.slow
def test_a_reviewer_for_each_run_gives_no_winner(review, compare):
    """All three give the same first output, which does not make them equal."""
    references = sentences(24)
    outputs = {
        run: ["same", *(f"{r} {run}" for r in references[1:])] for run in ("good", "fair", "poor")
    }
    made = review(outputs=outputs)
    for run, score in {"good": 2, "fair": 5, "poor": 3}.items():
        made.rate_all({run: score}, reviewer=f"of {run}")
    results = made.results()
    assert results["winner"] is None and "harsh reviewer" in results["verdict"]
    result = compare(*made.reports())
    assert result["ranked_by"] == "lead" and "give no verdict" in result["verdict"]


@pytest.mark.slow
@pytest.mark.parametrize("instead", ["", "a"], ids=["empty", "as another run's"])
def test_a_run_that_nobody_was_asked_about_has_no_score(review, instead):
    outputs = {"A": ["a"] * 40, "B": ["b"] * 40, "C": [instead] * 12 + ["c"] * 28}
    made = review(size=40, outputs=outputs)
    made.rate_all({"A": 2, "B": 4})
    assert made.scores() == {"A": 2, "B": 4, "C": None}
    assert made.results()["winner"] is None
    made.rate([("ben", n, "C", 3) for n in (20, 21)] + [("ben", 20, run, 3) for run in "AB"])
    assert "C has ratings on only" in made.results()["verdict"]


def test_a_run_gains_nothing_from_empty_outputs_that_were_passed_over(review):
    outputs = {"shy": ["a", "", "", ""], "bold": ["b", "c", "d", "e"]}
    made = review(size=4, outputs=outputs)
    made.rate([("ana", 0, "shy", 5), *(("ana", n, "bold", 3) for n in range(4))])
    assert made.scores() == {"bold": 3, "shy": 2}


@pytest.mark.slow
def test_one_reviewer_has_a_consistency_and_another_dialect_does_not_count(review, message):
    made = review(size=6)
    handout, screens = made.handout(), made.plan["screens"]
    for number, item in enumerate(screens):
        marks = {"not_my_dialect": item == 5}
        answer = message(handout, [number], marks=marks, meaning=1 + item % 5)
        made("import", write("a.json", answer))
    results = made.results()
    assert results["reviewers"][0]["consistency"]["speaker_meaning"] == 1
    assert (results["agreement"]["speaker_meaning"], results["agreement_is_of_repeats"]) == (
        1,
        True,
    )
    assert (results["entries"], made.scores()["good"]) == (5, 3)


@given(st.lists(st.lists(st.integers(0, 5), min_size=3, max_size=3), min_size=2, max_size=20))
def test_alpha_is_that_of_the_library(units):
    rated = [[value for value in unit if value] for unit in units]
    if len({value for unit in rated if len(unit) > 1 for value in unit}) < 2:
        assert alpha(rated) is None
    else:
        table = np.where(np.array(units).T, np.array(units).T, np.nan)
        expected = krippendorff.alpha(table, level_of_measurement="ordinal")
        assert alpha(rated) == pytest.approx(expected, abs=1e-9)


def fitted(ratings, runs):
    """Each run's score by one plain regression. A rating is its entry, run, reviewer and value."""
    entries, own, reviewers, values = map(np.array, zip(*ratings, strict=True))
    cells = list(zip(entries, own, strict=True))
    sizes = defaultdict(int)
    for cell in cells:
        sizes[cell] += 1
    root = np.array([sizes[cell] ** -0.5 for cell in cells])
    design = np.hstack(
        [own[:, None] == runs, *(s[:, None] == np.unique(s) for s in (entries, reviewers))]
    )
    effects = np.linalg.lstsq(design * root[:, None], values * root, rcond=None)[0][: len(runs)]
    rest = values - design[:, : len(runs)] @ effects
    level = [np.average(rest[entries == e], weights=root[entries == e] ** 2) for e in set(entries)]
    return np.mean(level) + effects


def test_the_pseudo_values_are_those_of_fitting_again_without_each_entry():
    rng = random.Random(0)
    given = [
        (entry, run, reviewer, rng.randint(1, 5))
        for entry in range(30)
        for run in range(3)
        for reviewer in "abc"
        if rng.random() < 0.5
    ]
    found = scores(plan_of(30, 3), [Rating(who, e, e, r, v) for e, r, who, v in given], (1, 5))
    runs = np.arange(3)
    without = np.array([fitted([r for r in given if r[0] != e], runs) for e in found.positions])
    expected = fitted(given, runs) + (len(without) - 1) * (without.mean(axis=0) - without)
    assert pytest.approx(expected, abs=1e-5) == np.array([found.rows[run][:, 0] for run in runs]).T


@pytest.mark.slow
def test_the_intervals_cover_the_truth():
    """A quick form of tests/benchmarks/review.py."""
    design = Design(50, (0.5, -0.5), shares=((0.7, 0.3), (0.3, 0.7)))
    assert 0.91 <= coverage(design, (0.4, 0), 150) <= 0.98


@pytest.mark.slow
def test_real_ratings_of_livonian_agree_with_an_independent_calculation(review):
    with shared("ratings/wmt22-eng-liv.tsv").open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    order = ["TAL-SJTU", "HuaweiTSC", "TartuNLP", "Liv4ever", "NiuTrans"]

    def lines(name):
        return (
            shared(f"wmt22-en-liv/generaltest2022.en-liv.{name}")
            .read_text("utf-8")
            .split("\n")[:-1]
        )

    made = review(
        "--entries=1000",
        references=lines("ref.A.liv"),
        sources=lines("src.en"),
        outputs={name: lines(f"hyp.{name}.liv") for name in order},
        run_flags=["--metrics=chrf_plus_plus"],
    )
    rows = [(r["rater"], int(r["item"]) - 1, r["system"], float(r["human"])) for r in table]
    made.rate(rows, "--scale=0-100")
    results = made.results()
    assert [run["name"] for run in results["runs"]] == order
    assert results["winner"] == made.id_of["TAL-SJTU"]
    rng = np.random.default_rng(0)
    for run in results["runs"]:
        by_entry = defaultdict(list)
        for _, entry, _, value in (row for row in rows if row[2] == run["name"]):
            by_entry[entry].append(value)
        means = np.array([np.mean(values) for values in by_entry.values()])
        bounds = np.percentile(rng.choice(means, (4000, len(means))).mean(axis=1), [2.5, 97.5])
        assert run["scores"]["speaker_meaning"] == pytest.approx(means.mean(), abs=0.3)
        assert run["intervals"]["speaker_meaning"] == pytest.approx(bounds, abs=0.5)
