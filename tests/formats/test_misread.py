"""Logs and boards of release 0.1.0 on files that it misread. Never edit them.

They keep that release's reading and tokenizers. All their text is model-written.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from mt_eval_harness.corpus import Pin, read_corpus
from support import ROOT, load, write

STORED = Path(__file__).parent / "misread-0.1.0"
HASHES = load(STORED / "hashes.json")


@pytest.fixture(autouse=True)
def _stored(_own_folder, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("case", HASHES)
def test_the_first_rules_give_that_releases_entries(monkeypatch, case):
    monkeypatch.chdir(ROOT / "tests/cases" / case)
    settings = dict(HASHES[case]["settings"])
    name = settings.pop("corpus_path", None)
    pin = Pin(HASHES[case]["hash"])
    assert read_corpus(name, pin=pin, **settings).content_hash() == pin.hash
    assert read_corpus(name, **settings).content_hash() != HASHES[case]["hash"]


@pytest.mark.parametrize("name", ["lexicon", "zh", "romaji"])
def test_a_log_and_its_report_score_as_they_did(cli, name):
    stored = load(f"logs/{name}.json")
    cli("test", f"logs/{name}.json", "-o", "once")
    cli("test", "once/report.json", "-o", "twice")
    for report in (load("once/report.json"), load("twice/report.json")):
        kept = {key: report["scores"][key] for key in stored["scores"]}
        assert kept == pytest.approx(stored["scores"])
        assert report["fingerprint"] == stored["fingerprint"]


def test_the_new_tokenizer_and_a_new_dictionary_can_be_asked_for(cli):
    cli("test", "logs/zh.json", "--set", "ter.tokenize=auto", "-o", "zh")
    assert load("logs/zh.json")["scores"]["ter"] == 100
    assert load("zh/report.json")["scores"]["ter"] == pytest.approx(100 / 6)
    cli(
        "test",
        "logs/lexicon.json",
        "--dictionary",
        write("d.db", "\\lx akka\n\\ge river"),
        "-o",
        "d",
    )
    assert load("d/report.json")["resources"][-1]["coverage"] == [1, 4]


def test_a_pipeline_is_rebuilt_from_its_files_as_they_were_read(cli):
    entries = load("logs/lexicon.json")["entries"]
    sources = json.dumps([entry["source"] for entry in entries])
    done = cli("translate", "--report", "logs/lexicon.json", "--json", input=sources)
    assert [r["predicted"] for r in json.loads(done.stdout)] == [e["predicted"] for e in entries]
    write("train.xx", Path("train.xx").read_bytes().replace(b"Sini", b"Musta"))
    assert (
        "has changed" in cli("translate", "--report", "logs/lexicon.json", input="a", code=2).stderr
    )


@pytest.mark.parametrize(
    ("board", "log", "flags"),
    [("quotes", "lexicon", ("--corpus=c.tsv", "--dictionary=words.csv")), ("chinese", "zh", ())],
)
def test_a_board_scores_a_new_submission_as_it_scored_the_earlier(cli, board, log, flags):
    (earlier,) = Path(board, "submissions").iterdir()
    rows = load(earlier)["result"]["rows"]
    earlier.unlink()
    outputs = "".join(f"{entry['predicted']}\n" for entry in load(f"logs/{log}.json")["entries"])
    done = cli("submit", write("later.txt", outputs), "--board", board, "--submitter=Later", *flags)
    assert ("as release 0.1.0 read it" in done.stderr) == (board == "quotes")
    (later,) = Path(board, "submissions").iterdir()
    for key, own in load(later)["result"]["rows"].items():  # single entries are now summed
        assert np.sum(own, axis=0) == pytest.approx(np.sum(rows[key], axis=0))
