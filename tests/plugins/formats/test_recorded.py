"""A log and a board say how their files were read, so that a later reader need not agree."""

import json

import pytest

from corpus_files import delimited
from mt_eval_harness._tables import columns, header
from mt_eval_harness._tables import delimited as delimited_text
from support import load, sentences, write

SOURCES, TARGETS = sentences(40, 1), sentences(40, 2)


def table(name, start, end):
    rows = zip(SOURCES[start:end], TARGETS[start:end], strict=True)
    return write(name, delimited([("Our texts",), ("English", "Finnish"), *rows], ";"))


@pytest.fixture
def change_the_reader(monkeypatch):
    def change():
        swapped = {"id": None, "source": "Finnish", "targets": ["English"]}
        monkeypatch.setattr(columns, "find", lambda *_: swapped)
        monkeypatch.setattr(header, "_find_start", lambda *_: {"row": 2, "is_header": False})
        monkeypatch.setattr(delimited_text, "_delimiter", lambda *_: ",")

    return change


def test_a_log_rebuilds_and_scores_as_it_did(cli, run, change_the_reader):
    words = write("words.csv", delimited([("English", "Finnish"), ("a", "b"), ("c", "d")], ";"))
    files = "--corpus", table("dev.csv", 0, 10), "--train", table("train.csv", 10, 40)
    log = run(*files, "--dictionary", words, "--method=learned-lexicon")
    assert log["corpus"]["reading"] == {
        "format": None,
        "delimiter": ";",
        "start": {"row": 1, "is_header": True},
        "columns": {"id": None, "source": "English", "targets": ["Finnish"]},
    }
    change_the_reader()
    done = cli("translate", "--report", log["log_path"], "--json", input=json.dumps(SOURCES[:10]))
    assert [r["predicted"] for r in json.loads(done.stdout)] == [
        e["predicted"] for e in log["entries"]
    ]
    cli("test", log["log_path"], "-o", "again")
    assert load("again/report.json")["resources"] == log["resources"]


@pytest.mark.slow
def test_a_secret_board_takes_submissions_as_it_did(cli, change_the_reader):
    cli("leaderboard", "board", "--create", "--corpus", table("dev.csv", 0, 40))
    change_the_reader()
    cli("submit", write("out.txt", "\n".join(TARGETS)), "--board=board")
    (run,) = json.loads(cli("leaderboard", "board", "--json").stdout)["runs"]
    assert run["scores"]["exact_match_rate"] == 1
