"""`board.json`: all that a board pins when it is created."""

from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value
from mt_eval_leaderboard import stored

FORMAT = "mt-eval-board/1"
BOARD_FILE, CORPUS_FILE = "board.json", "corpus.json"
RESOURCES, SUBMISSIONS = "resources", "submissions"


@attrs.frozen(kw_only=True)
class PinnedCorpus:
    id: str
    version: str | None
    hash: str
    source_hash: str
    fields_hash: str
    """Of the entries' other fields, since a metric may read them: gold analyses, for one."""
    entry_count: int
    source_locale: str | None
    target_locale: str | None
    license: str | None
    credit: str | None
    sharing: Sharing


@attrs.frozen(kw_only=True)
class PinnedMetric:
    label: str
    scale: float
    higher_is_better: bool
    signature: str
    width: int
    """How many numbers are in each of its rows."""


@attrs.frozen(kw_only=True)
class PinnedResource:
    name: str
    hash: str
    license: str | None


@attrs.frozen(kw_only=True)
class Board:
    format: str = FORMAT
    title: str
    corpus: PinnedCorpus
    normalize: bool
    fold_spelling: bool
    composite: str
    """The composite's signature: its metrics and their weights."""
    metrics: dict[str, PinnedMetric]
    resources: dict[str, PinnedResource]
    pin: str = ""
    """A hash of all the rest but the title. Each submission names it."""

    @property
    def is_open(self) -> bool:
        return self.corpus.sharing == "open"

    def pinned(self) -> "Board":
        content: dict[str, Any] = stored.plain(attrs.evolve(self, title="", pin=""))
        return attrs.evolve(self, pin=hash_value(content))


def read_board(folder: Path) -> Board:
    path = folder / BOARD_FILE
    if not path.exists():
        raise InputError(
            f"{folder} is not a board: it has no {BOARD_FILE}. Make one with: "
            f"mt-eval leaderboard {folder} --create --corpus FILE"
        )
    board = stored.load(path, Board, FORMAT)
    if board != board.pinned():
        raise InputError(
            f"{path} was edited, and only its title may be. Restore it from git, or create a new "
            "board for other settings."
        )
    return board
