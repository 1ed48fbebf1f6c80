"""The other tool's files. The small ones here are model-written, in the shapes of its own."""

import json
from pathlib import Path

import pytest

from mt_eval_harness.logs import is_intact, read_log, read_logs
from support import codes, load, sentences, shared, write, write_corpus

R = sentences(12)


def theirs(name="x.json", order=range(12), id_="a", first=None, report=False, **config):
    rows = [
        {"id": f"e{n}", "source": f"source {n}", "expected": R[n], "predicted": R[n], "error": None}
        | {"difficulty": 1 + n % 2, "domain": "conv", "cost_usd": 0.5, "chrf_score": 3.0}
        for n in order
    ]
    rows[0] |= first or {}
    config = {"model": f"m/{id_}", "source_lang": "English", "target_lang": "Welsh"} | config
    head = {"run_id": f"run_20260102_030405_{id_}", "config": config}
    if report:
        return write(name, head | {"overall": {"corpus_chrf": 3.0}, "entries": rows})
    return write(name, head | {"harness_version": "0.4.0", "results": rows})


def test_it_becomes_a_whole_log_of_ours(score):
    log = read_log(theirs())
    assert is_intact(log)
    assert log.keys() >= score(R, R).keys()
    assert log["imported"] == {"tool": "mt-eval-harness", "version": "0.4.0"}
    assert "imported" in log["cannot_rebuild"]
    assert log["created"] == "2026-01-02T03:04:05+00:00"
    assert (log["scores"]["chrf_plus_plus"], log["totals"]["cost_usd"]) == (100, 6)
    assert log["entries"][1]["extra"] == {"difficulty": 2, "domain": "conv"}


@pytest.mark.parametrize(
    ("config", "key", "value"),
    [
        ({}, "target_locale", "cym"),
        ({"target_code": "yor"}, "target_locale", "yor"),
        ({"target_lang": "Ga"}, "target_locale", "gaa"),
        ({"target_lang": "Plains Cree (SRO)"}, "target_locale", "crk"),
        ({}, "sharing", "no-training"),
        ({"transmission_policy": {"mode": "no-train", "restricted": 1}}, "sharing", "no-training"),
        ({"transmission_policy": {"mode": "local-only"}}, "sharing", "local-only"),
        ({"transmission_policy": {"mode": "other", "restricted": True}}, "sharing", "local-only"),
    ],
)
def test_languages_and_terms(config, key, value):
    assert read_log(theirs(**config))["corpus"][key] == value


@pytest.mark.parametrize("first", [{"error": "timeout"}, {"predicted": None}])
def test_a_failed_entry_is_an_error(first):
    scores = read_log(theirs(first=first))["scores"]
    assert (scores["errors"], scores["total"]) == (1, 12)
    assert scores["chrf_plus_plus"] < 100


@pytest.mark.parametrize("cost", [None, 0])
def test_unknown_cost_is_not_zero(cost):
    assert read_log(theirs(first={"cost_usd": cost}))["totals"]["cost_usd"] is None


def test_missing_entries_are_reported():
    log = read_log(write("x.json", load(theirs()) | {"total_entries": 20}))
    assert log["status"] == "partial"
    assert "partial" in codes(log)


def test_no_path_or_secret_is_kept(cli):
    config = {"corpus_path": "C:\\Users\\private\\dev.json", "model": "/home/private/m.gguf"}
    config |= {"api_key": "private-123", "base_url": "http://u:private@127.0.0.1/v1"}
    cli("test", theirs(first={"error": "private-123 in /home/private/a.py"}, **config))
    assert "private" not in Path("report.json").read_text("utf-8")
    assert load("report.json")["corpus"]["id"] == "dev"


@pytest.mark.parametrize("name", ["x.json", "x_report.json", "report.json"])
def test_test_replaces_none_of_its_files(cli, name):
    files = [theirs(), theirs("x_report.json", report=True), theirs("report.json", report=True)]
    before = [load(file) for file in files]
    path = json.loads(cli("test", name, "--json").stdout)["log_path"]
    assert json.loads(cli("test", path, "--metrics=default,ter", "--json").stdout)["imported"]
    assert [load(file) for file in files] == before
    (log,) = read_logs(["*.json"], pytest.fail)
    assert (log["log_path"], log["scores"]["ter"]) == (path, 0)
    assert codes(log) & {"imported", "edited"} == {"imported"}


def test_a_read_only_folder_asks_for_another(cli):
    path = theirs("kept/x.json")
    Path("kept").chmod(0o555)
    assert "-o DIR" in cli("test", path, code=2).stderr
    cli("test", path, "-o", "out")
    Path("kept").chmod(0o755)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"results": []}, "results is"),
        ({"results": [7]}, "results[0] is"),
        ({"results": [{"source": "a", "expected": "b"}]}, "results[0].predicted"),
        ({"results": [{"source": 1}]}, "results[0].source"),
        ({"config": None}, "config is"),
    ],
)
def test_damage_is_named(cli, change, says):
    assert says in cli("test", write("x.json", load(theirs()) | change), code=2).stderr


def test_entries_pair_by_their_text(cli, score):
    ours = score([*R[:6], *["zzz"] * 6], R)["log_path"]
    result = json.loads(cli("compare", ours, theirs(order=[5, 1, 3, 0]), "--json").stdout)
    assert result["entries"] == 4
    assert {pair["delta"] for pair in result["pairs"]} == {0}
    assert any("Imported" in note for note in result["notes"])


def test_overlapping_parts_of_one_file_compare(cli):
    one = theirs(order=range(8), corpus_path="a/dev.json")
    two = theirs("y.json", range(4, 12), "b", corpus_path="b/dev.json")
    assert json.loads(cli("compare", one, two, "--json").stdout)["entries"] == 4


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"first": {"expected": "other"}}, "other references"),
        ({"first": {"source": "other"}}, "share 11 entries"),
        ({"target_lang": "Breton"}, "cym and bre"),
    ],
)
def test_other_corpora_are_refused(cli, change, says):
    stderr = cli("compare", theirs(), theirs("y.json", id_="b", **change), code=2).stderr
    assert says in " ".join(stderr.split())


def test_a_glob_skips_the_corpus_and_prefers_the_log():
    theirs("a_report.json", report=True), theirs(), write_corpus(R)
    skipped = []
    assert [log["log_path"] for log in read_logs(["*.json"], skipped.append)] == ["x.json"]
    assert ["dev.json is not a run log" in message for message in skipped] == [True]


@pytest.mark.slow
def test_the_real_files_give_the_chrf_that_they_record():
    reports = sorted(shared("upstream-runs").glob("*_report.json"))
    assert sum(path.name.startswith("cym-") for path in reports) == 6
    for path in reports:
        recorded = load(path)["overall"]["corpus_chrf"]
        assert read_log(path)["scores"]["chrf_plus_plus"] == pytest.approx(recorded, abs=0.005)


def test_the_welsh_reports_compare_with_our_own_run(cli, run):
    folder = shared("upstream-runs")
    entries = load(folder / "cym-mistral-large_report.json")["entries"]
    outputs = write("out.json", [{"id": e["id"], "predicted": e["predicted"]} for e in entries])
    ours = run("--corpus", folder / "eng-cym-dev-v1.json", "--hypotheses", outputs)
    result = json.loads(cli("compare", ours["log_path"], folder / "cym-*.json", "--json").stdout)
    assert (len(result["runs"]), result["entries"]) == (7, 47)
    assert result["runs"][0]["scores"] == result["runs"][5]["scores"]
