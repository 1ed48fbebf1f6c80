"""One verdict, on fair terms, in `compare` and in `table`."""

import json
from pathlib import Path

import pytest

from support import analyser_of, reseal, sentences, spoilt, write, write_corpus

R = sentences(40)


@pytest.fixture
def table(cli):
    return lambda *flags: json.loads(cli("table", "eval/logs", "--json", *flags).stdout)


@pytest.mark.slow
def test_rows_that_come_again_are_no_new_evidence(score, compare):
    sources, references = sentences(14, 1), sentences(14, 2)
    found = []
    for times in (1, 5):
        again = [text.upper() if n % 2 else f"{text}." for n in range(times) for text in sources]
        logs = [
            score(spoilt(references, 0.3, seed) * times, references * times, sources=again)
            for seed in (1, 2)
        ]
        (test,) = [t for t in compare(*logs)["pairs"] if t["metric"] == "chrf_plus_plus"]
        interval, chance = logs[0]["intervals"]["chrf_plus_plus"], logs[0]["chance"]
        found.append([test["p_value"], *test["interval"], *interval, *chance.values()])
    assert found[1] == pytest.approx(found[0])


@pytest.mark.slow
def test_a_new_board_counts_a_repeated_row_once_too(cli, score):
    sources, references = sentences(12, 1) * 6, sentences(12, 2) * 6
    nines = [
        ["x " + text if (n % 12 < 9) == worse else text for n, text in enumerate(references)]
        for worse in (True, False)
    ]
    logs = [score(own, references, sources=sources) for own in nines]
    for sharing in ("open", "no-training"):
        cli("leaderboard", sharing, "--create", "--corpus=dev.json", "--sharing", sharing)
        for log in logs:
            cli("submit", log["log_path"], "--board", sharing, "--submitter=a")
        standings = json.loads(cli("leaderboard", sharing, "--json").stdout)
        assert (len(standings["runs"]), standings["winner"]) == (2, None)


@pytest.mark.slow
def test_a_stopped_run_is_judged_by_what_it_reached(cli, score, compare):
    stopped = score([*R[:15], *[None] * 25], R, "--condition=stopped", code=3)
    reseal(stopped | {"status": "partial"})
    result = compare(stopped, score(spoilt(R, 0.3), R))
    assert (result["entries"], result["winner"]) == (15, stopped["run_id"])
    assert result["runs"][0]["scores"]["chrf_plus_plus"] == 100
    assert result["answer"] in Path(cli("dashboard", "eval/logs/*.json").stdout.strip()).read_text()


SAMPLER = """
import os
class M:
    def translate(self, entries, config):
        return [e | {"predicted": f"{e['source'][::-1]} {os.urandom(2).hex()}"} for e in entries]
"""


def test_two_samples_of_the_best_system_do_not_tie_with_each_other(run, score, compare):
    worse = score(spoilt(R, 0.8), R, sources=[text[::-1] for text in R])
    flags = "--corpus=dev.json", f"--method={write('m.py', SAMPLER)}:M", "--temperature=1"
    samples = [run(*flags) for _ in range(2)]
    result = compare(worse, *samples)
    assert (len(result["runs"]), result["winner"] in [s["run_id"] for s in samples]) == (2, True)


@pytest.mark.slow
def test_runs_from_before_and_after_an_analyser_are_scored_alike(score, compare, table):
    fst = analyser_of(word for text in R for word in text.split())
    before = score(R, R, "--condition=before")
    after = score(spoilt(R, 0.5), R, "--condition=after", "--fst", fst)
    result = compare(before, after)
    assert result["winner"] == before["run_id"]
    assert result["runs"][0]["scores"]["fst_acceptance_rate"] == 1
    assert result["runs"][1]["scores"]["composite"] == pytest.approx(after["scores"]["composite"])
    assert [row["mean"] for row in table("--metric=composite")["systems"]] == pytest.approx(
        [run["scores"]["composite"] for run in result["runs"]]
    )
    Path(fst).unlink()
    result = compare(before, after)
    assert (result["winner"], "fst_acceptance_rate" in result["metrics"]) == (
        before["run_id"],
        False,
    )


@pytest.mark.parametrize(("marked", "is_shown"), [(2, False), (40, True)])
def test_marks_are_a_caveat_only_if_they_could_change_the_order(score, compare, marked, is_shown):
    outputs = R if is_shown else spoilt(R, 0.6)
    cut = [" ".join(f"{w[:3]}@@ {w[3:]}" for w in text.split()) for text in outputs[:marked]]
    result = compare(score(spoilt(R, 0.1), R), score([*cut, *outputs[marked:]], R))
    assert ("marks" in result["verdict"]) == is_shown


@pytest.mark.slow
def test_a_run_that_is_not_above_chance_is_baseline(score, compare):
    fst = "--fst", analyser_of(word for text in R for word in text.split())
    junk = score([R[0]] * len(R), R, *fst)
    assert (junk["scores"]["composite"] > 0.3, junk["scores"]["quality_tier"]) == (True, "Baseline")
    assert compare(junk, score(R, R, *fst))["runs"][0]["tier"].startswith("Baseline")


def test_table_never_ranks_first_what_cannot_win(score, compare, table):
    sources = [
        f"{other} {' '.join(own.split()[:3])}"
        for own, other in zip(R, map(str.upper, sentences(40, 7)), strict=True)
    ]
    honest = [" ".join(text.split()[3:5]) for text in R]
    padded = [f"{own} {source}" for own, source in zip(honest, sources, strict=True)]
    score(honest, R, "--condition=honest", sources=sources)
    score(padded, R, "--condition=padded", sources=sources)
    first, second = table()["systems"]
    assert (first["name"], first["rank"], second["rank"]) == ("honest", [1, 1], None)
    assert second["mean"] > first["mean"]


def test_table_keeps_a_changed_system_apart_and_counts_a_repeat_once(score, table):
    for outputs in (R, R, spoilt(R, 0.5)):
        score(outputs, R, "--condition=own")
    rows = {row["name"]: row["mean"] == 100 for row in table()["systems"]}
    assert rows == {"own": False, "own (earlier)": True}


def test_table_takes_no_mean_over_two_versions_of_a_class(run, table):
    method = "class M:\n def translate(s, es, c): return [e | {'predicted': 'x'} for e in es]"
    for name in ("one", "two"):
        write("m.py", f"{method}\n# {name}")
        run(
            "--corpus",
            write_corpus(sentences(3, ord(name[0])), name=f"{name}.json"),
            "--method=m.py:M",
        )
    assert [row["mean"] for row in table()["systems"]] == [None, None]
