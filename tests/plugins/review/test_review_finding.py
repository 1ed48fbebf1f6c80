"""Ratings are read as they stand, with no command in between."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from support import load, sentences, spoilt

pytestmark = pytest.mark.slow
EXPORT = "--name=v1", "--endpoint=http://127.0.0.1:1", "--force"


@pytest.fixture
def made(review):
    found = review(run_flags=["--target-locale=liv"])
    found.rate_all({"good": 2, "fair": 3, "poor": 4})
    return found


@pytest.fixture
def winners(cli):
    """The name that each command puts first."""

    def asked(logs="eval/logs/*.json"):
        result = json.loads(cli("compare", logs, "--json").stdout)
        page = Path(cli("dashboard", logs).stdout.strip()).read_text("utf-8")
        assert result["answer"] in page
        return {
            next(run["name"] for run in result["runs"] if run["run_id"] == result["winner"]),
            json.loads(cli("table", logs, "--json").stdout)["systems"][0]["name"],
            cli("export", "--report", logs, *EXPORT).stderr.split("winner is ")[1].split(",")[0],
        }

    return asked


def test_every_command_follows_new_ratings_and_a_withdrawal(made, cli, winners):
    assert winners() == {"poor"}
    made.reports()
    for reviewer in "ben", "cai":
        made.rate_all({"good": 1, "fair": 5, "poor": 1}, reviewer=reviewer)
    assert winners() == {"fair"}
    shutil.copytree("rev", "backup")
    for reviewer in made.results()["reviewers"]:
        cli("review", "withdraw", "rev", "--reviewer", reviewer["name"], "--yes")
    assert winners() == {"good"}
    assert "No speakers rated" in Path("v1/README.md").read_text("utf-8")


def test_a_review_is_found_far_away_and_in_a_project_that_has_moved(
    made, cli, winners, monkeypatch
):
    Path("rev").rename(far := ".far")
    cli("review", "results", far)
    assert winners() == {"poor"}
    Path("moved").mkdir(), Path("eval").rename("moved/eval"), Path(far).rename("moved/rev")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert winners("../moved/eval/logs/*.json") == {"poor"}


def test_a_report_away_from_its_review_keeps_its_ratings_and_dates_them(made, cli, winners):
    cli("test", "eval/logs/*.json")
    shutil.rmtree("rev")
    cli("test", *(log["log_path"] for log in made.logs), "--metrics=default,ter")
    assert load("eval/logs/report.json")["scores"]["ter"] is not None
    assert winners() == {"poor"}
    today = f"ratings are those of {datetime.now(UTC):%Y-%m-%d}"
    assert today in json.loads(cli("compare", "eval/logs/*.json", "--json").stdout)["verdict"]
    assert today in Path("v1/README.md").read_text("utf-8")


def test_an_unrated_newcomer_does_not_let_a_rejected_run_win(made, cli, score, compare):
    references = sentences(24)
    late = score(spoilt(references, 0.9, 5), references, "--condition=late", "--target-locale=liv")
    result = compare(*made.logs, late)
    assert (result["ranked_by"], result["winner"]) == ("lead", None)
    assert "poor is exported" in cli("export", "--report=eval/logs/*.json", *EXPORT).stderr
    assert json.loads(cli("table", "eval/logs", "--json").stdout)["systems"][0]["name"] == "poor"


def test_a_second_review_with_no_ratings_yet_displaces_none(made, cli, winners):
    cli("review", "create", "second", "eval/logs/*.json")
    assert winners() == {"poor"}
