"""What every file format is read into."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import attrs

from mt_eval_harness import limits
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.errors import InputError

T = TypeVar("T")
Line = tuple[str, list[str]]
"""A row of a grid: its place and its cells."""


class Row(NamedTuple):
    place: str
    """Where it stands in the file, such as "line 3"."""
    cells: Mapping[str, Any]


@attrs.frozen
class Table:
    """Rows whose cells are under their columns' names."""

    path: Path
    columns: list[str]
    """The fields' names; "1", "2" and so on where the file gives none."""
    rows: list[Row]
    about: Mapping[str, Any] = attrs.field(factory=dict)
    """What the file says of itself, such as `source_language`, `license` and `sharing`."""
    notes: list[str] = attrs.Factory(list)
    """What the user should know of how it was read."""
    named: bool = True

    def texts(self) -> Iterator[list[str]]:
        """Each row's cells of text."""
        for _, cells in self.rows:
            values = (v if isinstance(v, list | tuple) else [v] for v in cells.values())
            yield [text for own in values for text in own if isinstance(text, str) and text]


@attrs.frozen
class Grid:
    """A sheet of text cells, whose titles and header are still to be found."""

    name: str
    lines: list[Line]
    notes: list[str] = attrs.Factory(list)


class Format(Protocol):
    """What `mt_eval_formats` offers. With `claims(path, start)` it may go by a file's content.

    One that knows a table by its columns has `recognise(table, config)` in place of `read`.
    """

    @property
    def suffixes(self) -> Sequence[str]:
        """In lower case and with the dot, such as ".po"."""

    def read(self, path: Path, config: RunConfig, /) -> Table | Sequence[Grid]:
        """Raises InputError for a file that is damaged or past a limit."""


@attrs.frozen
class Choices:
    """What is chosen in reading one file. A log or a board keeps these, and can give them back."""

    recorded: Mapping[str, Any] | None = None
    made: dict[str, Any] = attrs.Factory(dict)

    def of(self, name: str, choose: Callable[[], T]) -> T:
        """`choose` gives JSON data. It is not asked about what was recorded."""
        chosen: T = self.recorded[name] if self.recorded and name in self.recorded else choose()
        self.made[name] = chosen
        return chosen


@attrs.frozen
class ReadOptions:
    """What the caller knows that can settle how a file is read."""

    config: RunConfig
    targets: tuple[str, ...]
    """The names that the column of translations may have, best first."""
    is_corpus: bool = False
    """The flags describe the corpus. For other files they settle only what is in doubt."""
    has_remarks: bool = False
    """Whether rows with no header may differ in length, as a dictionary's do."""
    expected: Sequence[str] = ()
    """Further names of columns, any of which marks a row as the header."""
    are_outputs: bool = False
    choices: Choices = attrs.Factory(Choices)

    @property
    def given_terms(self) -> Sharing | None:
        return self.config.sharing if self.is_corpus else None

    def format_config(self, path: Path) -> RunConfig:
        """For a format, which tells a file of outputs by `hypotheses` being set."""
        return attrs.evolve(self.config, hypotheses=path if self.are_outputs else None)


def check_length(path: Path, place: str, text: str) -> str:
    if len(text) > limits.TEXT_LENGTH:
        raise InputError(
            f"{path}, {place}: a text is over the limit of {limits.TEXT_LENGTH:,} characters. "
            "Split it into sentences, or look there for a quote that is never closed."
        )
    return text
