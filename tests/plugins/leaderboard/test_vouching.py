"""Where a board's files are not at hand, only what its owner signed is ranked."""

import shutil
from pathlib import Path

import attrs
import pytest

from mt_eval_leaderboard import vouching
from mt_eval_leaderboard.submission import paths, read_submission, write_submission
from support import load, sentences

BOARD = Path("board")


@pytest.fixture
def elsewhere(contest, monkeypatch):
    def ranks(*flags):
        with monkeypatch.context() as patch:
            patch.setenv("MT_EVAL_HOME", str(Path("ci").absolute()))
            return {run["submitter"]: run["rank"] for run in contest.standings(*flags)["runs"]}

    contest.create(sharing="no-training")
    for name, kept in (("good", 0.8), ("poor", 0.4)):
        contest.submit(contest.log(kept), f"--submitter={name}")
    return ranks


def forge():
    found = {own.claims.submitter: (own, p) for p in paths(BOARD) for own in [read_submission(p)]}
    forged = attrs.evolve(found["poor"][0], result=found["good"][0].result)
    write_submission(forged, found["poor"][1])
    return read_submission(found["poor"][1])


@pytest.mark.slow
def test_forged_figures_get_no_rank_and_no_signature(contest, elsewhere):
    assert elsewhere() == {"good": 1, "poor": 2}
    forge()
    contest.standings("--vouch")
    assert elsewhere() == {"good": 1, "poor": None}


@pytest.mark.slow
def test_another_key_is_not_believed_where_the_owners_is_given(elsewhere):
    owner, forged = vouching.public_key(BOARD), forge()
    vouching.make_key(BOARD)
    vouching.sign(forged, BOARD)
    assert elsewhere(f"--owner-key={owner}") == {"good": 1, "poor": None}


@pytest.mark.slow
def test_the_owner_can_vouch_for_a_board_that_has_no_key_yet(contest, elsewhere):
    shutil.rmtree(BOARD / "signatures")
    (BOARD / "owner.json").unlink()
    assert elsewhere() == {"good": None, "poor": None}
    assert "Signed 2" in contest.standings("--vouch")["stderr"]
    assert elsewhere() == {"good": 1, "poor": 2}


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 3, 30, 31, 45, 59, 60])
def test_a_secret_board_stores_no_single_entrys_counts(contest, size):
    contest.sources, contest.references = sentences(size, 1), sentences(size, 2)
    contest.create(sharing="no-training").submit(contest.log(0.5))
    counts = [count for _, count in load(paths(BOARD)[0])["result"]["rows"]["exact_match_rate"]]
    assert (min(counts) > 1, sum(counts)) == (True, size)


def test_stored_signatures_still_hold(contest):
    shutil.copytree(Path(__file__).parent / "boards/secret-3", BOARD)
    found = contest.standings()
    assert (found["checked"], found["runs"][0]["rank"]) == (False, 1)
