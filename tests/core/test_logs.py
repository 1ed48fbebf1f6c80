"""The run log, its fingerprint, and scoring it again."""

import json
from pathlib import Path

import pytest

from support import codes, load, write, write_corpus

R = ["red fox", "blue owl", "grey wolf"]
METHOD = "class M:\n async def translate(s, es, c): return [dict(e, predicted='red') for e in es]\n"


@pytest.fixture
def fingerprint(run):
    write("m.py", METHOD)
    write_corpus(R, target_language="en")
    return lambda *flags: run("--corpus", "dev.json", "--method", "m.py:M", *flags)["fingerprint"]


def test_the_fingerprint_ignores_paths_labels_and_the_form_of_a_code(fingerprint, tmp_path):
    first = fingerprint()
    moved = write_corpus(R, name=tmp_path / "elsewhere/other.json", target_language="eng")
    method = write(tmp_path / "elsewhere/n.py", METHOD) + ":M"
    flags = "--corpus", moved, "--method", method, "--condition", "x", "-c", 1, "-o", "out"
    assert fingerprint(*flags) == first
    assert fingerprint("--target-locale", "en-US", "--ids", "2,0,1") == first


@pytest.mark.slow
def test_the_fingerprint_follows_all_that_decides_the_scores(fingerprint):
    changes = ["-b2", "--temperature=1", "-mx", "--ids=0", "--ids=1", "--no-normalize"]
    hashes = [fingerprint(), *map(fingerprint, [*changes, "--target-locale=fr"])]
    write("m.py", METHOD + "# edited")
    hashes.append(fingerprint())
    write_corpus([*R[:2], "gray wolf"], target_language="en")
    hashes.append(fingerprint())
    assert len({found["hash"] for found in hashes}) == len(hashes)


def test_a_log_holds_no_absolute_path(run, tmp_path):
    corpus, method = write_corpus(R, name=tmp_path / "dev.json"), write(tmp_path / "m.py", METHOD)
    log = run("--corpus", corpus, "--method", f"{method}:M", "-o", tmp_path / "out")
    assert str(tmp_path) not in Path(log["log_path"]).read_text()


def test_test_scores_again_without_the_corpus(cli, score):
    log = score(["red fox", None, "gray wolf"], R, code=3)
    Path("dev.json").unlink()
    Path("out.json").unlink()
    printed = json.loads(cli("test", log["log_path"], "--json").stdout)
    assert printed["log_path"] == log["log_path"].replace(".json", "_report.json")
    assert "entries" not in printed
    report = load("eval/logs/report.json")
    for key in (
        "run_id",
        "scores",
        "intervals",
        "signatures",
        "fingerprint",
        "entries",
        "warnings",
    ):
        assert report[key] == log[key]
    cli("test", "eval/logs/report.json", "--metrics", "default,ter")
    assert load("eval/logs/report.json")["scores"]["ter"] > 0


def test_test_trusts_no_stored_score_and_marks_an_edited_log(cli, score):
    log = score(["red fox", "x", "y"], R)
    write("edited.json", log | {"scores": log["scores"] | {"composite": 0.99}})
    cli("test", "edited.json")
    report = load("edited_report.json")
    assert report["scores"] == log["scores"]
    assert "edited" in codes(report)


@pytest.mark.parametrize(
    ("old", "new", "is_edited"),
    [
        ('"predicted":"x"', '"predicted":"blue owl"', True),
        ('"predicted":"x"', '"predicted":"x","predicted":"blue owl"', True),
        ('"status": "complete"', '"status": "partial"', True),
        ('"predicted":"x"', '"predicted": "x"', False),
        ("\n", "\r\n", False),
    ],
)
def test_an_edit_in_place_breaks_the_seal_and_a_change_of_spacing_does_not(
    cli, score, old, new, is_edited
):
    text = Path(score(["red fox", "x", "y"], R)["log_path"]).read_text("utf-8")
    assert old in text
    cli("test", write("saved.json", text.replace(old, new)))
    assert ("edited" in codes(load("saved_report.json"))) == is_edited


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda log: [1], "not a run log"),
        (lambda log: log | {"format": "mt-eval-run/9"}, "Upgrade"),
        (lambda log: log | {"entries": [{"id": 0}]}, "entries[0].index"),
        (lambda log: log | {"entries": []}, "entries"),
        (lambda log: json.dumps(log)[:200], "not valid JSON"),
    ],
)
def test_what_is_no_sound_log_is_refused(cli, score, change, says):
    assert says in cli("test", write("bad.json", change(score(R, R))), code=2).stderr


def test_a_report_that_loses_a_metric_to_a_new_one_says_so(cli, score):
    path = score(R, R)["log_path"]
    assert "lacks" not in cli("test", path, "--metrics=default,ter").stderr
    assert "lacks ter" in cli("test", path).stderr
    assert "lacks" not in cli("test", path).stderr
