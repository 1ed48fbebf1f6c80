"""Outputs as teams send them."""

import json
from pathlib import Path

import pytest

from support import load, sentences, spoilt, write

FILES = "--source-file=dev.es", "--reference-file=dev.xx"


def lines(name, texts):
    return write(name, "\n".join(texts) + "\n")


@pytest.fixture
def outputs():
    sources, references = sentences(30, 1), sentences(30, 2)
    sources[4] = ""
    lines("dev.es", sources)
    lines("dev.xx", references)
    return spoilt(references, 0.3)


def only_row(cli):
    standings = json.loads(cli("leaderboard", "board", "--json").stdout)
    (row,) = standings["runs"]
    return row


@pytest.mark.slow
@pytest.mark.parametrize("keep", [(), ("--keep-empty",)])
@pytest.mark.parametrize("sharing", ["open", "no-training"])
def test_a_plain_file_scores_as_a_run_of_it_and_is_marked_unchecked(
    cli, run, outputs, sharing, keep
):
    cli("leaderboard", "board", "--create", *FILES, f"--sharing={sharing}", *keep)
    done = cli("submit", lines("team.xx", outputs), "--board=board", "--submitter=Team")
    assert ("Skipped 1 line" in done.stderr) == (not keep)
    assert "references" not in done.stderr
    log, row = run(*FILES, "--hypotheses=team.xx", *keep), only_row(cli)
    assert row["scores"]["chrf_plus_plus"] == pytest.approx(log["scores"]["chrf_plus_plus"])
    assert (row["name"], [n["code"] for n in row["notes"]]) == ("Team: team.xx", ["unchecked"])
    assert "same outputs" in cli("submit", log["log_path"], "--board=board", code=2).stderr


@pytest.mark.slow
def test_entrants_keep_the_empty_rows_of_a_board_without_being_told(cli, run, outputs):
    cli("leaderboard", "board", "--create", *FILES, "--keep-empty")
    without = run(*FILES, "--method=copy-source")["log_path"]
    assert "--keep-empty" in cli("submit", without, "--board=board", code=2).stderr
    log = run("--corpus=board-sources.json", "--hypotheses", lines("team.xx", outputs))
    cli("submit", log["log_path"], "--board=board")


@pytest.mark.slow
def test_a_table_of_outputs_with_a_label(cli, outputs):
    cli("leaderboard", "board", "--create", *FILES, "--sharing=open")
    write(
        "team.json", [{"id": n, "predicted": o} for n, o in enumerate(outputs) if n not in (0, 4)]
    )
    cli("submit", "team.json", "--board=board", "--condition=second try")
    (file,) = Path("board/submissions").iterdir()
    assert load(file)["outputs"][:2] == [None, outputs[1]]
    assert only_row(cli)["condition"] == "second try"


@pytest.mark.parametrize(
    ("count", "text", "message"),
    [(28, "x", "28 lines"), (31, "x", "31 lines"), (29, " ", "no out")],
)
def test_a_file_that_does_not_fit_is_refused(cli, outputs, count, text, message):
    cli("leaderboard", "board", "--create", *FILES)
    assert message in cli("submit", lines("t.txt", [text] * count), "--board=board", code=2).stderr
    assert not list(Path("board").glob("submissions/*"))


@pytest.mark.slow
def test_blank_lines_at_the_end_never_shift_a_file_against_the_board(cli):
    sides = (
        lines("s.txt", ["", "a", "b", "", "c", "d"]),
        lines("r.txt", ["", "w", "x", "", "y", "z"]),
    )
    flags = "--source-file", sides[0], "--reference-file", sides[1], "--sharing=open"
    cli("leaderboard", "board", "--create", *flags)
    cli("submit", lines("h.txt", ["", "w", "x", "", "", ""]), "--board=board")
    (file,) = Path("board/submissions").iterdir()
    assert load(file)["outputs"] == ["w", "x", "", ""]
    unclear = lines("h.txt", ["w", "x", "y", "z", "", ""])
    assert "unclear whether" in cli("submit", unclear, "--board=board", code=2).stderr
