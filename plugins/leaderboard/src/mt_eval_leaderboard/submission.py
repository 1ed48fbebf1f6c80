"""One submission, which is one file."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

import attrs

from mt_eval_harness.comparison import WARNINGS
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, write_text
from mt_eval_harness.logs import SourceWords
from mt_eval_harness.text import tidy
from mt_eval_leaderboard import stored
from mt_eval_leaderboard.board import SUBMISSIONS, Board
from mt_eval_leaderboard.upgrade import FIRST_SUBMISSION, as_digested

FORMAT = "mt-eval-submission/2"
AGAIN = "Delete it, and submit its log to this board."

Outputs = Sequence[str | None]
"""In the corpus's order. None stands for an entry that failed."""

_NO_NOTES = (
    *("edited", "partial", "leak", "cross-validated"),  # these refuse a run
    *("not-above-chance", "metric-off", "unscored"),  # the board's own scoring says these
    *("train-overlap", "dictionary-coverage"),  # these are about the entrant's files
)
NOTES = {
    "same-as-references": "Nearly every output is its reference: the method may have seen them.",
    "unchecked": "Unchecked: a plain file cannot show a leak, or anything else about how its "
    "outputs were made.",
} | {code: text for code, text in WARNINGS.items() if code not in _NO_NOTES}


@attrs.frozen(kw_only=True)
class Claims:
    """What only the submitter and their log say."""

    submitter: str
    condition: str
    model: str | None
    pipeline: list[str]
    cost_usd: float | None
    run_id: str
    fingerprint: str
    notes: list[str]

    @property
    def is_a_file(self) -> bool:
        return self.pipeline == ["hypotheses"]


@attrs.frozen(kw_only=True)
class Result:
    """What the board worked out. No score is stored: each follows from the rows."""

    chance: float | None
    above_chance: bool | None
    copied_source: float
    errors: int
    notes: list[str]
    rows: dict[str, list[list[float]]]
    chance_rows: dict[str, list[list[float]]] = attrs.Factory(dict)
    source_words: SourceWords | None = None


@attrs.frozen(kw_only=True)
class Submission:
    format: str = FORMAT
    board: str
    submitted: str
    claims: Claims
    outputs_hash: str
    outputs: list[str | None] | None
    """Only on an open board."""
    result: Result
    seal: str | None = None
    """Only on a board that is not open; see `Judge.sealed`."""
    integrity: str = ""

    @property
    def has_lead(self) -> bool:
        """Whether it was scored for a ranking by the lead."""
        return self.format == FORMAT

    def digest(self) -> str:
        return hash_value(as_digested(stored.plain(attrs.evolve(self, integrity=""))))


def outputs_hash(outputs: Outputs) -> str:
    return hash_value([tidy(output or "") for output in outputs])


def paths(folder: Path) -> list[Path]:
    return sorted((folder / SUBMISSIONS).glob("*.json"))


def read_submission(path: Path) -> Submission:
    submission = stored.typed(path, stored.read(path, FORMAT, FIRST_SUBMISSION), Submission)
    if submission.integrity != submission.digest():
        raise InputError(f"{path} was edited. Restore it, or delete it and submit its log again.")
    return submission


def read_for(board: Board, path: Path) -> Submission:
    """The submission, if it belongs to this board and holds any outputs that it should."""
    submission = read_submission(path)
    if submission.board != board.pin:
        raise InputError(f"{path} was made for another board. {AGAIN}")
    outputs = submission.outputs or ()
    is_whole = len(outputs) == board.corpus.entry_count
    if board.is_open and not (is_whole and outputs_hash(outputs) == submission.outputs_hash):
        raise InputError(f"{path} does not hold the outputs that were submitted. {AGAIN}")
    return submission


def file_name(submission: Submission) -> str:
    """Named by its outputs, so that only a duplicate can meet another's file, here or in git."""
    return f"{submission.outputs_hash[:16]}.json"


def write_submission(submission: Submission, path: Path) -> None:
    whole = attrs.evolve(submission, integrity=submission.digest())
    write_text(path, stored.dumps(stored.plain(whole), depth=3))


def add(submission: Submission, folder: Path) -> Path:
    path = folder / SUBMISSIONS / file_name(submission)
    stored.make_folder(path.parent)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    write_submission(submission, draft)
    try:
        os.link(draft, path)  # unlike a rename, this never replaces a file
    except OSError:
        if os.path.lexists(path):
            raise InputError(
                f"Refused as a duplicate: {path} is for the same outputs. Delete that file first "
                "to submit them again."
            ) from None
        draft.replace(path)  # a file system without links
    finally:
        draft.unlink(missing_ok=True)
    return path
