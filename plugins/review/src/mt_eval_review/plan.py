"""What a review asks, as `review.json` holds it. It never changes once it is written."""

import contextlib
import hmac
import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, relative, structure, write_text
from mt_eval_harness.logs import read_log, sharing_terms
from mt_eval_harness.marking import terms_of
from mt_eval_harness.sharing import strictest
from mt_eval_harness.text import tidy

FORMAT = "mt-eval-review/1"
PLAN, CORPUS, WORDING = "review.json", "corpus.json", "wording.toml"


@attrs.frozen(kw_only=True)
class Run:
    """What a verdict needs of a run, so that its log may move."""

    run_id: str
    name: str
    condition: str
    chance: dict[str, Any]
    copied_source: float
    source_words: dict[str, Any] | None
    warnings: list[str]


@attrs.frozen
class Output:
    text: str
    runs: list[int]
    """The positions of all the runs that gave it."""
    scores: dict[str, float]
    """By automatic metric."""


@attrs.frozen(kw_only=True)
class Item:
    """An entry that was drawn."""

    id: int | str
    position: int
    """Among the runs' entries."""
    source: str
    references: list[str]
    outputs: list[Output]

    def output_of(self, run: int) -> int:
        return next(n for n, output in enumerate(self.outputs) if run in output.runs)


@attrs.frozen
class Automatic:
    label: str
    higher_is_better: bool


@attrs.frozen(kw_only=True, slots=False)
class Plan:
    format: str = FORMAT
    id: str
    secret: str
    """It orders the outputs and makes their codes. No reviewer gets it."""
    created: str
    corpus: str
    sharing: Sharing
    size: int
    """How many entries the runs have."""
    sources_hash: str
    source_side: dict[str, str]
    """Its `lang` and `dir` on a page."""
    target_side: dict[str, str]
    target_name: str | None = None
    """What the corpus calls that language."""
    letters: list[str]
    shows_reference: bool
    metrics: dict[str, Automatic]
    runs: list[Run]
    items: list[Item]
    screens: list[int]
    """The item on each screen. An item that is repeated has two."""
    logs: list[str] = attrs.Factory(list)
    """The runs' logs, from the folder. They lead to files whose terms may be tightened later."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / PLAN
        if not path.is_file():
            raise InputError(
                f"There is no review in {folder}. Check the path, or make one with "
                "`mt-eval review create`."
            )
        data = read_json(path)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(
                f"{path} is not of the format {FORMAT}. If a newer mt-eval wrote it, upgrade."
            )
        return structure(data, cls, path, "Restore the file from a copy.")

    def write(self, folder: Path) -> None:
        write_text(folder / PLAN, json.dumps(attrs.asdict(self), ensure_ascii=False) + "\n")

    def item_on(self, screen: int) -> Item:
        return self.items[self.screens[screen]]

    def sources_on(self, screens: Iterable[int]) -> set[str]:
        """Tidied, so that a repeat of an entry is known too."""
        return {tidy(self.item_on(screen).source) for screen in screens}

    @cached_property
    def first_screens(self) -> dict[int, int]:
        """By item."""
        return {item: screen for screen, item in reversed(list(enumerate(self.screens)))}

    def shuffled(self, reviewer_id: str, screen: int) -> dict[str, int]:
        """The screen's outputs by their codes, in the order in which that reviewer sees them."""

        def code(output: int) -> str:
            message = f"{reviewer_id} {screen} {output}".encode()
            # The letter keeps a spreadsheet from taking it for a number.
            return "t" + hmac.digest(self.secret.encode(), message, "sha256").hex()[:10]

        return dict(sorted((code(n), n) for n in range(len(self.item_on(screen).outputs))))

    def terms(self, folder: Path) -> Sharing:
        """Those that it was made with, or stricter ones that its folder or files have had since.

        Entries that should not be shared do not count, since a review passes them to no one.
        """
        terms = [self.sharing, terms_of(folder / CORPUS, withheld=False)]
        for path in self.logs:
            with contextlib.suppress(InputError):  # a review outlives its logs
                terms.append(sharing_terms(read_log(folder / path), withheld=False))
        return strictest(terms)


def seen_from(folder: Path, path: Path) -> str:
    """So that the two can move together."""
    return relative(path.resolve(), folder.resolve())
