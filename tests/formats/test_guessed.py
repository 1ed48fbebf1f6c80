"""A log and a board of release 0.2.0, which chose these files' columns by their cells.

Never edit them. All their text is model-written.
"""

import json
import shutil
from pathlib import Path

import pytest

from support import load, write


@pytest.fixture(autouse=True)
def _stored(_own_folder, tmp_path):
    shutil.copytree(Path(__file__).parent / "guessed-0.2.0", tmp_path, dirs_exist_ok=True)


def test_its_files_are_refused_in_a_new_run(cli):
    assert "--source-field" in cli("run", "--corpus=dev.csv", "--method=copy-source", code=2).stderr


def test_the_log_rebuilds_and_scores_as_it_did(cli):
    stored = load("logs/lexicon.json")
    assert len(stored["config"]["more_train"]) == 1
    sources = json.dumps([entry["source"] for entry in stored["entries"]])
    done = cli("translate", "--report=logs/lexicon.json", "--json", input=sources)
    assert all(result["predicted"] for result in json.loads(done.stdout))
    cli("test", "logs/lexicon.json", "-o", "again")
    report = load("again/report.json")
    assert (report["scores"], report["fingerprint"]) == (
        stored["scores"] | dict.fromkeys(["program", "spbleu"]),
        stored["fingerprint"],
    )
    write("train.csv", Path("train.csv").read_text().replace("basket", "bucket"))
    cli("translate", "--report=logs/lexicon.json", input="a", code=2)


def test_the_board_takes_the_log(cli):
    cli(
        "submit", "logs/lexicon.json", "--board=board", "--corpus=dev.csv", "--dictionary=words.csv"
    )
    (run,) = json.loads(cli("leaderboard", "board", "--json").stdout)["runs"]
    assert run["scores"]["chrf"] == pytest.approx(load("logs/lexicon.json")["scores"]["chrf"])
