"""`board.json`: all that a board pins when it is created."""

from pathlib import Path

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.conventions import Convention
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, write_text
from mt_eval_harness.metrics import tokenizers_in
from mt_eval_leaderboard import stored

FORMAT = "mt-eval-board/3"
FIRST_FORMAT = "mt-eval-board/1"
"""A board in this format ranks by the composite."""
BOARD_FILE, CORPUS_FILE = "board.json", "corpus.json"
RESOURCES, SUBMISSIONS = "resources", "submissions"
_ADDED = {"metrics_off": False, "rules": 1, "conventions": [], "repeats": 0}
"""What the fields that later formats added stand for in a board without them."""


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
    rules: int = 1
    """Core's scoring rules when the board was opened."""
    conventions: list[Convention] = attrs.Factory(list)
    repeats: int = 0
    """How many entries repeat an earlier one. Their rows are added to that one's."""
    pin: str = ""
    """A hash of all the rest but the title and the format. Each submission names it."""

    @property
    def is_open(self) -> bool:
        return self.corpus.sharing == "open"

    @property
    def ranks_by_lead(self) -> bool:
        return self.format != FIRST_FORMAT

    @property
    def has_metrics_off(self) -> bool:
        """The first format does not say, but some metrics are only ever missing by choice."""
        expected = {"chrf_plus_plus", "exact_match_rate", "semantic_score"}
        expected |= {"fst_acceptance_rate"} if "fst" in self.resources else set()
        return self.metrics_off or not expected <= self.metrics.keys()

    @property
    def tokenizers(self) -> dict[str, dict[str, str]]:
        """They were chosen when the board was created, and are never chosen anew."""
        return tokenizers_in({key: metric.signature for key, metric in self.metrics.items()})

    def pinned(self) -> "Board":
        """The pin is the same in every format, so submissions outlast a move to the lead."""
        content = stored.plain(attrs.evolve(self, format=FIRST_FORMAT, title="", pin=""))
        for key, unsaid in _ADDED.items():
            if content[key] == unsaid:
                del content[key]
        return attrs.evolve(self, pin=hash_value(content))


def write_board(board: Board, folder: Path) -> None:
    write_text(folder / BOARD_FILE, stored.dumps(stored.plain(board), depth=3))


def read_board(folder: Path) -> Board:
    path = folder / BOARD_FILE
    if not path.exists():
        raise InputError(
            f"{folder} is not a board: it has no {BOARD_FILE}. Make one with: "
            f"mt-eval leaderboard {folder} --create --corpus FILE"
        )
    board = stored.load(path, Board, FORMAT, "mt-eval-board/2", FIRST_FORMAT)
    if board != board.pinned():
        raise InputError(
            f"{path} was edited, and only its title may be. Restore it from git, or create a new "
            "board for other settings."
        )
    return board
