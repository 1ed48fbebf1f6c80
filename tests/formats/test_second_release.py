"""A user's folder as release 0.2.0 left it. Never edit it.

Its text is model-written, its ratings are model-labelled, and the LLM's replies came from the
tests' own server. Three rows of the corpus come twice, and the run `close` has soft hyphens.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from mt_eval_harness.logs import read_log, require_sound
from support import load

PROJECT = Path(__file__).parent / "project-0.2.0"


@pytest.fixture(autouse=True)
def _project(_own_folder, tmp_path):
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("name", sorted(path.name for path in PROJECT.glob("logs/*.json")))
def test_each_log_is_sound_and_keeps_its_outputs(cli, name):
    stored = read_log(f"logs/{name}")
    require_sound(stored, allow_partial=True)
    cli("test", f"logs/{name}", "-o", "again")
    report = load("again/report.json")
    assert report["fingerprint"] == stored["fingerprint"]
    gain = report["scores"]["chrf_plus_plus"] - stored["scores"]["chrf_plus_plus"]
    assert gain > 5 if name.startswith("close") else gain == pytest.approx(0)


@pytest.mark.slow
def test_its_review_is_found_and_its_reports_stand_without_it(cli):
    def verdict(*names):
        paths = [f"logs/{name}.json" for name in names]
        result = json.loads(cli("compare", *paths, "--json").stdout)
        assert (result["ranked_by"], result["winner"]) == (
            "speaker_meaning",
            load(paths[1])["run_id"],
        )
        return result["verdict"]

    assert "those of 20" not in verdict("close", "free")
    shutil.rmtree("review")
    assert "those of 2026-12-31" in verdict("close_report", "free_report")


@pytest.mark.slow
@pytest.mark.parametrize("board", ["open", "secret"])
def test_a_board_keeps_the_scoring_that_it_was_opened_with(cli, board):
    done = cli("leaderboard", board, "--corpus=dev.json", "--json")
    now, was = json.loads(done.stdout), load(f"{board}-standings.json")
    assert ("do not follow" in done.stderr, now["left_out"]) == (False, [])
    for run, earlier in zip(now["runs"], was["runs"], strict=True):
        assert run["scores"] == pytest.approx(earlier["scores"])
        assert run["intervals"]["lead"] == pytest.approx(earlier["intervals"]["lead"])
    Path(board, "submissions", was["runs"][0]["file"]).unlink()
    cli("submit", "logs/close.json", "--board", board, "--submitter=team-1")
    again = json.loads(cli("leaderboard", board, "--json").stdout)
    assert again["runs"][0]["scores"] == pytest.approx(was["runs"][0]["scores"])


def test_its_cache_answers(run, server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))  # the address is in the keys
    flags = "--base-url=http://models.example/v1", "-m", "openai/gpt-4.1", "--cache-dir=cache"
    assert (run("--corpus=dev.json", *flags)["scores"]["errors"], server.bodies) == (0, [])


def test_a_class_with_a_module_is_rebuilt(cli):
    assert cli("translate", "--report=logs/own.json", "--trust", input="a").stdout == "A\n"
