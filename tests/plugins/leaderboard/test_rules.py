"""Boards that rank by the lead, and those that were opened under the composite."""

from pathlib import Path

import attrs
import pytest

from mt_eval_leaderboard import stored
from mt_eval_leaderboard.board import read_board
from mt_eval_leaderboard.judge import Judge
from mt_eval_leaderboard.submission import paths, read_submission
from mt_eval_leaderboard.upgrade import FIRST_SUBMISSION
from support import analyser_of, load, sentences, spoilt, write

BOARD = Path("board")


def make_old(path):
    """As release 0.1.0 would have written this submission."""
    new = read_submission(path)
    result = attrs.evolve(new.result, chance_rows={}, source_words=None)
    old = attrs.evolve(new, format=FIRST_SUBMISSION, result=result)
    old = Judge.of(read_board(BOARD), BOARD, {}).sealed(old)
    data = stored.plain(attrs.evolve(old, integrity=old.digest()))
    del data["result"]["chance_rows"], data["result"]["source_words"]
    write(path, data)


def conditions(standings):
    return [run["condition"] for run in standings["runs"]]


@pytest.mark.slow
@pytest.mark.parametrize("sharing", ["open", "no-training"])
def test_an_old_board_keeps_its_rule_warns_and_can_move(contest, cli, sharing):
    words = " ".join(contest.references).split()
    contest.create("--fst", analyser_of(words), sharing=sharing)
    old = load("board/board.json") | {"format": "mt-eval-board/1"}
    write("board/board.json", {key: value for key, value in old.items() if key != "ranked_by"})
    honest = contest.log(spoilt(contest.references, 0.45), "--condition=honest")
    valid = contest.log(spoilt(contest.references, 0.58, 0, words), "--condition=valid")
    contest.submit(honest)
    make_old(*paths(BOARD))
    contest.submit(valid)
    found = contest.standings()
    assert (conditions(found), found["order"][0]) == (["valid", "honest"], valid["run_id"])
    assert "honest would come first" in found["verdict"]
    assert "mt-eval leaderboard board --rank-by-lead" in found["stderr"]
    assert "honest would come first" in Path(found["site"]).read_text("utf-8")

    if sharing != "open":
        before = [path.read_bytes() for path in (BOARD / "board.json", *paths(BOARD))]
        said = cli("leaderboard", "board", "--rank-by-lead", valid["log_path"], code=2).stderr
        assert "honest by anonymous" in said
        assert [path.read_bytes() for path in (BOARD / "board.json", *paths(BOARD))] == before
    contest.standings("--rank-by-lead", *(["eval/logs/*.json"] * (sharing != "open")))
    Path("words.att").unlink()  # the stored files now suffice
    found = contest.standings()
    assert (conditions(found), found["winner"]) == (["honest", "valid"], honest["run_id"])


@pytest.mark.slow
@pytest.mark.parametrize("sharing", ["open", "no-training"])
def test_a_submission_of_the_first_format_on_a_new_board(contest, sharing):
    contest.create(sharing=sharing).submit(contest.log(0.5))
    make_old(*paths(BOARD))
    found = contest.standings()
    assert len(found["runs"]) == (sharing == "open")
    assert ("before this board ranked by the lead" in found["stderr"]) == (sharing != "open")


@pytest.mark.slow
def test_an_analyser_that_fits_poorly_decides_nothing(contest):
    known = " ".join(contest.references[:5]).split()
    contest.create("--fst", analyser_of(known), sharing="no-training")
    outputs = spoilt(contest.references, 0.5, 0, known)
    contest.submit(contest.log(outputs))
    found = contest.standings()
    plain = contest.log(outputs, "--metrics=chrf_plus_plus,exact_match_rate", corpus="dev.json")
    assert found["runs"][0]["scores"]["lead"] == pytest.approx(plain["chance"]["lead"])
    assert "its metrics decide nothing" in found["verdict"]


@pytest.mark.slow
def test_a_run_that_adds_the_source_is_unranked(contest):
    added = list(map(" ".join, zip(contest.outputs(0.8), contest.sources, strict=True)))
    assert "adds the source" in contest.create().submit(contest.log(added)).stderr
    found = contest.standings()
    assert (found["winner"], found["runs"][0]["rank"]) == (None, None)


@pytest.mark.slow
def test_a_secret_board_sees_that_a_run_only_adds_words_of_the_source(contest):
    loans = [text.split()[-1] for text in contest.references]
    contest.sources = [f"{loan} {text}" for loan, text in zip(loans, contest.sources, strict=True)]
    contest.create(sharing="no-training")
    plain = [text.rpartition(" ")[0] for text in contest.references]
    taken = [source.split()[n % 2] for n, source in enumerate(contest.sources)]
    contest.submit(contest.log(plain, "--condition=plain"))
    contest.submit(contest.log(list(map(" ".join, zip(plain, taken, strict=True)))))
    found = contest.standings()
    assert ([run["rank_range"] for run in found["runs"]], found["winner"]) == (
        [[1, 1], [2, 2]],
        None,
    )
    assert "only plain with more words left as in the source" in found["verdict"]


@pytest.mark.slow
def test_more_submissions_do_not_erase_the_first_place(contest):
    contest.create("--metrics=chrf_plus_plus", sharing="no-training")
    best = contest.log(0.9)
    contest.submit(best)
    for seed in range(35):
        contest.submit(contest.log(spoilt(contest.references, 0.5, seed, sentences(1, seed))))
    found = contest.standings()
    assert (found["winner"], found["runs"][0]["rank_range"]) == (best["run_id"], [1, 1])
