import csv
import json
from pathlib import Path

import numpy as np
import pytest

from mt_eval_harness import comparison
from mt_eval_harness._compare.statistics.means import Means
from mt_eval_harness._metrics.simple import ExactMatch
from mt_eval_harness._scoring.matrix import MetricTraits, RowMatrix
from support import analyser_of, load, sentences, spoilt, write

SIZES = {"aym": 20, "bzd": 60}


@pytest.fixture
def scored(run):
    """A run as a shell loop makes it: every corpus is called dev, and nothing has a label."""

    def make(code, team, share, *flags, exit_code=0):
        references = sentences(SIZES[code], len(code) + SIZES[code])
        write(f"{code}/dev.es", "\n".join(sentences(SIZES[code], 9)))
        write(f"{code}/dev.{code}", "\n".join(references))
        outputs = write(f"{team}/{code}.txt", "\n".join(spoilt(references, share)))
        files = f"--source-file={code}/dev.es", f"--reference-file={code}/dev.{code}"
        source = [] if any("--method" in f for f in flags) else ["--hypotheses", outputs]
        return run(*files, *source, "--metrics=chrf_plus_plus", *flags, code=exit_code)

    return make


@pytest.fixture
def table(cli):
    return lambda *flags: json.loads(cli("table", "eval/logs", "--json", *flags).stdout)


@pytest.mark.slow
def test_the_mean_is_unweighted_and_a_gap_is_never_averaged_away(scored, table):
    logs = {
        (team, code): scored(code, team, share, f"--target-locale={code}", "--source-locale=es")
        for team, share in (("good", 0.1), ("same", 0.1), ("poor", 0.6))
        for code in SIZES
    }
    scored("aym", "absent", 0, "--target-locale=aym", "--source-locale=es")
    result = table()
    assert result["corpora"] == ["es-aym", "es-bzd"]
    good, same, poor, absent = result["systems"]
    assert [s["name"] for s in result["systems"]] == [
        f"{team}/*.txt" for team in ("good", "same", "poor", "absent")
    ]
    figures = [logs["poor", code]["scores"]["chrf_plus_plus"] for code in SIZES]
    assert list(poor["scores"].values()) == figures
    assert poor["interval"][0] < poor["mean"] == pytest.approx(np.mean(figures))
    assert [s["rank"] for s in (good, same, poor)] == [[1, 2], [1, 2], [3, 3]]
    assert absent["scores"] == {"es-aym": 100, "es-bzd": None}
    assert (absent["mean"], absent["interval"], absent["rank"]) == (None, None, None)


@pytest.mark.slow
def test_on_one_corpus_it_agrees_with_compare(scored, table):
    logs = [scored("bzd", f"team{n}", share) for n, share in enumerate((0.2, 0.23, 0.3, 0.6))]
    runs = comparison.compare(logs, ["chrf_plus_plus"])["runs"]
    for system, run in zip(table()["systems"], runs, strict=True):
        assert system["interval"] == pytest.approx(run["intervals"]["chrf_plus_plus"])
        assert system["rank"] == run["ranks"]["chrf_plus_plus"]


def simulated(random, rates, sizes):
    traits = {"m": MetricTraits.of("m", ExactMatch)}
    means = Means("m", len(sizes), is_ranked=True)
    for number, (rate, size) in enumerate(zip(rates, sizes, strict=True)):
        rows = [np.column_stack([random.random(size) < own, np.ones(size)]) for own in rate]
        means.add([RowMatrix(traits, {"m": own}) for own in rows], number)
    return means.figures([False] * len(rates[0]))


def test_the_interval_is_resampled_within_each_corpus():
    (own,) = simulated(np.random.default_rng(0), [[0.1], [0.9]], [200, 2000])
    expected = 1.96 * (0.09 / 200 + 0.09 / 2000) ** 0.5  # the width; pooling would give another
    assert own["interval"][1] - own["interval"][0] == pytest.approx(expected, rel=0.2)


@pytest.mark.slow
def test_equal_systems_are_seldom_told_apart():
    random = np.random.default_rng(0)
    tables = [simulated(random, [[0.3] * 3, [0.6] * 3], [30, 60]) for _ in range(60)]
    assert sum(any(own["rank"] != [1, 3] for own in table) for table in tables) <= 6


@pytest.mark.slow
def test_runs_are_named_by_what_differs_and_corpora_by_their_files(cli, scored, table):
    for code in SIZES:
        write(f"{code}/train.tsv", f"un perro\t{code}\nun gato\tmis\n")
        flags = "--method=learned-lexicon", "--with=few-shot", f"--train={code}/train.tsv"
        logs = [scored(code, "x", 0, *flags, f"--set=few-shot.k={k}") for k in (5, 50)]
    names = [f"learned-lexicon+few-shot k={k}" for k in (5, 50)]
    result = table()
    assert result["corpora"] == ["dev.aym", "dev.bzd"]
    assert sorted(s["name"] for s in result["systems"] if s["mean"] is not None) == names
    assert comparison.run_names(logs) == names
    each = cli("compare", "eval/logs", "--json").stdout.splitlines()
    assert sorted(json.loads(own)["entries"] for own in each) == sorted(SIZES.values())
    pair = [
        next(Path("eval/logs").glob(f"*{own}.json"))
        for own in (r[-6:] for r in result["systems"][0]["run_ids"].values())
    ]
    refusal = cli("compare", *pair, code=2).stderr
    assert all(text in refusal for text in ("on dev.aym", "on dev.bzd", "mt-eval table"))


@pytest.mark.slow
def test_a_trial_is_a_gap_another_way_of_scoring_is_none_and_a_repeat_is_noted(scored, table):
    for team in ("a", "b"):
        scored("aym", team, 0.5)
    scored("aym", "trial", 0, "--ids=1,2,3")
    scored("aym", "folded", 0, "--fold-spelling", "--target-locale=crk")
    scored("aym", "a", 0, "--ids=1,2")  # newer, and no match for its full run
    scored("aym", "b", 0.5)
    result = table()
    assert [s["mean"] is not None and s["mean"] < 90 for s in result["systems"]] == [0, 1, 1, 0]
    assert result["systems"][0]["mean"] == pytest.approx(100)
    notes = " ".join(result["notes"])
    assert all(t in notes for t in ("other entries (3 of 20)", "scored again", "more than once"))


@pytest.mark.slow
def test_composites_over_different_metrics_are_not_averaged(scored, table):
    analyser = analyser_of(" ".join(sentences(20, 23)).split())
    scored("aym", "a", 0.2, "--metrics=default", f"--fst={analyser}")
    scored("bzd", "a", 0.2, "--metrics=default")
    for metric in ("composite", "lead"):
        result = table(f"--metric={metric}")
        assert (result["systems"][0]["mean"], result["systems"][0]["rank"]) == (None, None)
        assert all(result["systems"][0]["scores"].values())
        assert "different metrics" in result["notes"][0]
    assert table()["systems"][0]["mean"]


def test_lower_is_better_and_an_edited_score_is_not_believed(cli, scored, table):
    scored("aym", "good", 0.1, "--metrics=ter")
    path = scored("aym", "poor", 0.6, "--metrics=ter")["log_path"]
    honest = table("--metric=ter")["systems"]
    write(path, load(path) | {"scores": load(path)["scores"] | {"ter": 0}})
    edited = table("--metric=ter")["systems"]
    assert [(s["mean"], s["rank"]) for s in edited] == [(s["mean"], s["rank"]) for s in honest]
    assert (honest[0]["mean"] < honest[1]["mean"], edited[1]["marks"]) == (True, ["edited log"])
    assert "Did you mean 'ter'" in cli("table", path, "--metric=terr", code=2).stderr


@pytest.mark.slow
def test_names_stay_text_in_each_format(cli, scored):
    log = scored("aym", "a", 0.2, "--condition==SUM(1) a_b|<c>&", "--corpus-name=@x")
    scored("bzd", "b", 0.2)
    printed = {
        style: cli("table", "eval/logs", f"--format={style}").stdout
        for style in ("markdown", "latex", "csv")
    }
    assert r"a\_b\|\<c\>\&" in printed["markdown"]
    assert r"a\_b" in printed["latex"]
    assert r"\&" in printed["latex"]
    head, first, _ = csv.reader(printed["csv"].splitlines())
    assert head[:3] == ["system", "'@x", "dev"]
    assert first[:4] == ["'=SUM(1) a_b|<c>&", str(log["scores"]["chrf_plus_plus"]), "", ""]
