"""`board.json`: all that a board pins when it is created."""

from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.conventions import Convention
from mt_eval_harness.corpus import Pin
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, write_text
from mt_eval_harness.metrics import tokenizers_in
from mt_eval_leaderboard import stored
from mt_eval_leaderboard.upgrade import EARLIER_BOARDS, LITERAL_RULES, pin_of, upgraded_board

FORMAT = "mt-eval-board/3"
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
    metrics_off: bool = False
    """Whether --metrics left out any of the composite's."""
    rules: int
    """Core's scoring rules when the board was opened."""
    conventions: list[Convention] = attrs.Factory(list)
    repeats: int = 0
    """How many entries repeat an earlier one. Their rows are added to that one's."""
    ranked_by: Literal["lead", "composite"] = "lead"
    reading: dict[str, dict[Any, Any] | None] = attrs.Factory(dict)
    """What was chosen in reading the corpus and the dictionary."""
    pin: str = ""
    """A hash of all that decides a score. Each submission names it."""

    @property
    def is_open(self) -> bool:
        return self.corpus.sharing == "open"

    @property
    def tokenizers(self) -> dict[str, dict[str, str]]:
        """They were chosen when the board was created, and are never chosen anew."""
        return tokenizers_in({key: metric.signature for key, metric in self.metrics.items()})

    @property
    def scoring(self) -> dict[str, Any]:
        """What `score_outputs` needs, to count and to read the dictionary as when it was opened."""
        pins = {role: Pin(own.hash, self.reading.get(role)) for role, own in self.resources.items()}
        return {"options": self.tokenizers, "literal": self.rules in LITERAL_RULES, "pins": pins}

    def pinned(self) -> "Board":
        return attrs.evolve(self, pin=pin_of(stored.plain(self)))


def write_board(board: Board, folder: Path) -> None:
    write_text(folder / BOARD_FILE, stored.dumps(stored.plain(board), depth=3))


def read_board(folder: Path) -> Board:
    path = folder / BOARD_FILE
    if not path.exists():
        raise InputError(
            f"{folder} is not a board: it has no {BOARD_FILE}. Make one with: "
            f"mt-eval leaderboard {folder} --create --corpus FILE"
        )
    data = stored.read(path, FORMAT, *EARLIER_BOARDS)
    board = stored.typed(path, upgraded_board(data), Board)
    if board.pin != pin_of(data):
        raise InputError(
            f"{path} was edited, and only its title may be. Restore it from git, or create a new "
            "board for other settings."
        )
    return board


def rank_by_lead(folder: Path) -> None:
    data = read_json(folder / BOARD_FILE) | {"format": FORMAT, "ranked_by": "lead"}
    write_text(folder / BOARD_FILE, stored.dumps(data, depth=3))
