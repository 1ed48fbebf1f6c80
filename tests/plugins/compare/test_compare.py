"""Comparisons, and whether their tests can be fooled."""

import json
import shutil

import numpy as np
import pytest

import support
from mt_eval_harness._compare.statistics.all_pairs import holm, random_swaps
from mt_eval_harness._metrics import significance
from mt_eval_harness._metrics.chrf import ChrfPlusPlus
from mt_eval_harness._metrics.significance import PermutationTest, p_value
from mt_eval_harness._scoring.matrix import MetricTraits, RowMatrix
from mt_eval_harness.comparison import comparable_groups, names_of, run_names
from mt_eval_harness.metrics import Segment
from support import sentences, write

R = sentences(60)


def spoilt(share, seed=0, references=R):
    return support.spoilt(references, share, seed)


@pytest.mark.slow
def test_a_copy_or_one_changed_line_gives_p_of_one(score, compare):
    first = score(spoilt(0.3), R)
    copy = {"log_path": shutil.copy(first["log_path"], "copy.json")}
    for other in (copy, score(spoilt(0.3), R), score([R[0], *spoilt(0.3)[1:]], R)):
        pairs = compare(first, other)["pairs"]
        assert {(pair["p_value"], pair["significant"]) for pair in pairs} == {(1, False)}


def test_p_is_exact_where_it_can_be_counted(score, compare):
    pairs = compare(score(R, R), score(["zzz"] * 4 + R[4:], R))["pairs"]
    assert [pair["p_value"] for pair in pairs] == pytest.approx([2 / 16] * len(pairs), abs=0.012)


@pytest.mark.slow
def test_three_runs_get_ranks_corrected_tests_and_a_verdict(score, compare, cli):
    logs = [
        score(spoilt(share, seed), R, "--condition", name, "-b", seed)
        for name, share, seed in (("one", 0.5, 1), ("best", 0.1, 2), ("two", 0.5, 3))
    ]
    result = compare(*logs)
    assert [run["ranks"]["composite"] for run in result["runs"]] == [[2, 3], [1, 1], [2, 3]]
    lost, level, _ = (pair for pair in result["pairs"] if pair["metric"] == "composite")
    assert (lost["a"], lost["b"]) == (logs[0]["run_id"], logs[1]["run_id"])
    assert lost["delta"] == pytest.approx(
        logs[0]["scores"]["composite"] - logs[1]["scores"]["composite"]
    )
    assert lost["interval"][0] < lost["delta"] < lost["interval"][1] < 0
    assert lost["p_value"] <= lost["p_adjusted"] < 0.001
    assert (lost["significant"], level["significant"], level["entries_needed"] > 60) == (
        True,
        False,
        True,
    )
    text = cli("compare", "eval/logs/*.json", "--by", "length").stdout
    for part in (
        "best is the best run",
        "batch_size: 2 in A",
        "moved most",
        "1–5 words",
    ):
        assert part in text
    assert "entries would show it" in " ".join(
        cli("compare", logs[0]["log_path"], logs[2]["log_path"]).stdout.split()
    )


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])


def test_lower_is_better_for_ter(score, compare):
    logs = [score(spoilt(share), R, "--metrics=ter") for share in (0.6, 0.1)]
    assert [run["ranks"]["ter"] for run in compare(*logs)["runs"]] == [[2, 2], [1, 1]]


def test_a_log_and_its_report_count_once(score, cli):
    first, _ = score(R, R), score(spoilt(0.5), R)
    cli("test", first["log_path"])
    assert len(json.loads(cli("compare", "eval/logs/*.json", "--json").stdout)["runs"]) == 2
    assert "one run" in cli("compare", first["log_path"], "eval/logs/report.json", code=2).stderr


@pytest.mark.slow
def test_other_corpora_are_refused_and_unlike_runs_are_scored_alike(score, cli, compare):
    first, elsewhere = score(R, R), score(R, [*R[:-1], "changed"])
    refusal = cli("compare", first["log_path"], elsewhere["log_path"], code=2).stderr
    assert "different corpora" in refusal
    flags = "--set=bleu.tokenize=char", "--no-normalize", "--fold-spelling"
    others = [score(spoilt(0.5), R, flag) for flag in flags]
    for other in others:
        result = compare(first, other)
        assert (result["winner"], "bleu" in result["metrics"]) == (first["run_id"], True)
    assert len(comparable_groups([first, elsewhere, *others, score(spoilt(0.5), R)])) == 5


@pytest.mark.slow
def test_composites_over_different_metrics_are_made_whole(score, compare):
    whole = score(spoilt(0.5), R)
    result = compare(score(R, R), score(spoilt(0.5), R, "--metrics=chrf_plus_plus"))
    assert result["runs"][1]["scores"]["composite"] == whole["scores"]["composite"]
    assert result["caveats"] == []
    assert any("scored again alike" in note for note in result["notes"])


def test_subsets_are_compared_on_what_they_share(score, compare, cli):
    first, second = score(R, R, "--ids=0,1,2"), score(["zzz", *R[1:]], R, "--ids=1,2,3")
    result = compare(first, second)
    assert (result["entries"], {pair["delta"] for pair in result["pairs"]}) == (2, {0})
    assert "2 shared entries" in result["notes"][0]
    apart = score(R, R, "--ids=9")
    assert (
        "no entry in common" in cli("compare", first["log_path"], apart["log_path"], code=2).stderr
    )


@pytest.mark.slow
def test_trials_and_partial_runs_are_set_aside_by_name(score, compare, cli):
    best, other = (score(spoilt(s), R, f"--condition=run {s}") for s in (0.2, 0.6))
    trial = score(R, R, "--ids=0,1,2,3", "--condition=run 0.2")
    stopped = score([*R[:30], *[None] * 30], R, "--condition=stopped", code=3)
    support.reseal(stopped | {"status": "partial"})
    result = compare(trial, other, stopped, best)
    assert (result["entries"], result["order"]) == (60, [best["run_id"], other["run_id"]])
    assert result["answer"].startswith("run 0.2 is the best")
    assert [run["why"] for run in result["set_aside"]] == [
        "a run on 4 of 60 entries",
        "a partial run",
    ]
    said = cli("compare", "eval/logs/*.json").stderr
    assert all(part in said for part in (trial["log_path"], "stopped", "--shared-entries"))

    shared = compare(trial, other, best, flags=["--shared-entries"])
    assert (shared["entries"], shared["winner"], shared["set_aside"]) == (4, None, [])
    assert shared["runs"][0]["tier"] == "Fluent, on only 4 of 60 entries"
    assert "only 4 of 60 entries" in shared["verdict"]
    shared = compare(stopped, other, best, flags=["--shared-entries"])
    assert (shared["entries"], shared["winner"]) == (30, stopped["run_id"])


@pytest.mark.slow
def test_a_run_scored_without_chrf_does_not_blunt_the_ranking(score, compare):
    poor, good = score(spoilt(0.8), R), score(spoilt(0.6), R)
    narrow = score(R, R, "--metrics=exact_match_rate")
    result = compare(poor, narrow, good)
    assert result["order"] == [log["run_id"] for log in (narrow, good, poor)]
    assert (result["winner"], result["set_aside"]) == (narrow["run_id"], [])


@pytest.mark.slow
def test_scores_break_down_by_any_field(run, compare, cli):
    rows = [f"s {n}\t{text}\tSpeaker {n % 15}\n" for n, text in enumerate(R)]
    corpus = write("dev.tsv", "source\treference\tSpeaker\n" + "".join(rows))
    outputs = [text if n % 15 == 3 else "zzz" for n, text in enumerate(R)]
    logs = [
        run("--corpus", corpus, "--hypotheses", write("out.txt", "\n".join(own)))
        for own in (outputs, R)
    ]
    for field in ("Speaker", "speaker"):
        parts = compare(*logs, flags=["--by", field])["runs"][0]["breakdowns"][field]
        exact = {part["value"]: part["scores"]["exact_match_rate"] for part in parts}
        assert exact == {f"Speaker {n}": n == 3 for n in range(15)}
    assert "Speaker 14" in cli("compare", "eval/logs/*.json", "--by=Speaker").stdout
    assert "'Speaker'?" in cli("compare", "eval/logs/*.json", "--by=Speakr", code=2).stderr


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (
            [
                "generaltest2022.en-liv.hyp.TAL-SJTU.liv",
                "generaltest2022.en-liv.hyp.Liv4ever.liv",
                "x",
            ],
            ["TAL-SJTU", "Liv4ever", "x"],
        ),
        (["outputs_of_the_model_gpt-4.1", "outputs_of_the_model_gpt-4.5"], ["gpt-4.1", "gpt-4.5"]),
        (["a.txt", "b.txt"], None),
        (["learned-lexicon+fst-gate", "learned-lexicon+few-shot"], None),
        (["a-long-name-of-a-file.txt"] * 2, [f"a-long-name-of-a-file.txt #{n}" for n in (1, 2)]),
    ],
)
def test_names_show_what_differs(labels, names):
    assert names_of([(label, None) for label in labels]) == (names or labels)


def test_namesakes_are_told_apart_by_their_settings_and_models_lose_their_folders(score):
    logs = [score(R, R, "--condition=a", "-b", size) for size in (5, 50)]
    assert run_names(logs) == ["a batch_size=5", "a batch_size=50"]
    models = ["/home/me/tuned", "../models/base", "vendor/big"]
    assert names_of([("a", model) for model in models]) == ["tuned", "base", "vendor/big"]


def test_an_edited_log_is_scored_again(score, compare):
    best, worst = score(R, R), score(spoilt(0.9), R)
    for entry, model in zip(worst["entries"], best["entries"], strict=True):
        entry["rows"] = model["rows"]
    result = compare(best, {"log_path": write("edited.json", worst)})
    assert result["runs"][1]["scores"]["composite"] == pytest.approx(worst["scores"]["composite"])
    assert any("changed after" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("style", "escaped"), [("markdown", r" a\|b\_50% "), ("latex", r" a|b\_50\% ")]
)
def test_tables_keep_a_label_as_text(score, cli, style, escaped):
    logs = score(R, R, "--condition", "a|b_50%"), score(spoilt(0.5), R)
    assert escaped in cli("compare", *(log["log_path"] for log in logs), "--format", style).stdout


@pytest.mark.slow
@pytest.mark.parametrize("differing", [1, 2, 3, 8, 40])
def test_equal_systems_are_told_apart_at_most_one_time_in_twenty(differing):
    metric, rng, simulations = ChrfPlusPlus(), np.random.default_rng(differing), 200
    outputs = [spoilt(0.4, seed, R[:40]) for seed in range(30)]
    pool = np.array(
        [
            metric.rows([Segment("", (r,), o) for r, o in zip(R, run, strict=False)])
            for run in outputs
        ],
        float,
    )
    found, traits = 0, {"chrf": MetricTraits.of("chrf", metric)}
    for _ in range(simulations):
        first, second = (pool[rng.integers(30, size=40), np.arange(40)] for _ in range(2))
        second[differing:] = first[differing:]
        test = PermutationTest([RowMatrix(traits, {"chrf": rows}) for rows in (first, second)])
        observed = abs(metric.score(first.sum(axis=0)) - metric.score(second.sum(axis=0)))
        found += p_value(np.abs(test.deltas(0, 1)["chrf"]), observed) < 0.05
    allowed = 0.05 + 2 * (0.05 * 0.95 / simulations) ** 0.5
    assert found / simulations <= (0 if differing <= 3 else allowed)


@pytest.mark.parametrize("entries", [7, 16, 17, 41])
def test_many_entries_are_swapped_in_parts_as_they_would_be_whole(entries, monkeypatch):
    monkeypatch.setattr(significance, "_PART", 16)
    monkeypatch.setattr("mt_eval_harness._scoring.matrix._BLOCK", 10_000)
    rows = np.random.default_rng(0).integers(-9, 9, (entries, 3)).astype(float)
    whole = np.vstack(list(random_swaps(entries, entries))) @ rows
    assert (significance._random_sums(rows) == whole).all()


@pytest.mark.slow
def test_a_run_that_was_made_twice_counts_once(score, compare):
    references = sentences(30)
    first, again = (score(references, references) for _ in range(2))
    other = score(spoilt(0.5, references=references), references)
    result = compare(first, again, other)
    assert result["winner"] in (first["run_id"], again["run_id"])
    assert [run["is_repeat"] for run in result["set_aside"]] == [True]
    assert result["pairs"][0]["p_adjusted"] == compare(first, other)["pairs"][0]["p_adjusted"]
