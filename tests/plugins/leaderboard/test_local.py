"""`submit` with no board, and what a board says of plain files."""

import json
from pathlib import Path

import pytest

from support import sentences, spoilt, write, write_corpus

REFERENCES = sentences(60)


def standings(cli, said):
    return json.loads(cli("leaderboard", said.rpartition("Board: ")[2].strip(), "--json").stdout)


@pytest.mark.slow
def test_runs_on_one_corpus_meet_on_one_board_that_needs_no_set_up(cli, score):
    good = score(spoilt(REFERENCES, 0.2), REFERENCES, "--condition=good")
    poor = score(spoilt(REFERENCES, 0.6), REFERENCES, "--condition=poor")
    assert "Made a board" in cli("submit", poor["log_path"]).stderr
    file = write("out.txt", "\n".join(spoilt(REFERENCES, 0.4)))
    assert "--corpus" in cli("submit", file, code=2).stderr
    cli("submit", file, "--corpus=dev.json")
    Path("dev.json").unlink()
    said = cli("submit", good["log_path"]).stdout
    assert "good is the best run" in said
    runs = standings(cli, said)["runs"]
    assert [run["name"] for run in runs] == ["good", "out.txt", "poor"]
    assert runs[0]["scores"]["chrf_plus_plus"] == good["scores"]["chrf_plus_plus"]
    other = score(sentences(30, 5), sentences(30, 5))
    assert len(standings(cli, cli("submit", other["log_path"]).stdout)["runs"]) == 1


@pytest.mark.slow
def test_a_reversed_run_and_a_local_only_one_enter_too(cli, run):
    corpus = write_corpus(REFERENCES, sentences(60, 1), sharing="local-only")
    log = run("--corpus", corpus, "--method=copy-source", "--reverse")
    said = cli("submit", log["log_path"]).stdout
    assert standings(cli, said)["corpus"]["id"] == "dev-reversed"
    board = Path(said.rpartition("Board: ")[2].strip())
    assert not any(
        REFERENCES[0] in file.read_text() for file in board.rglob("*.*") if file.is_file()
    )


@pytest.mark.slow
def test_plain_files_are_unchecked_and_named_by_their_submitters(contest, run):
    contest.create(sharing="no-training")
    for team, kept in (("Ann", 0.9), ("Bo", 0.6), ("Cy", 0.3)):
        contest.submit(write("output.txt", "\n".join(contest.outputs(kept))), "--submitter", team)
    honest = contest.submit(run("--corpus=dev.json", "--method=copy-source"))
    assert "had a copy of the references" in honest.stderr
    *files, log = contest.standings()["runs"]
    assert [own["name"] for own in files] == [f"{team}: output.txt" for team in ("Ann", "Bo", "Cy")]
    assert all("unchecked" in [note["code"] for note in own["notes"]] for own in files)
    assert log["notes"] == []
    for own in files[:2]:
        Path("board/submissions", own["file"]).unlink()
    assert contest.standings()["runs"][0]["name"] == "Cy: output.txt"
