"""What every file format is read into."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from mt_eval_harness.config import RunConfig


class Row(NamedTuple):
    place: str
    """Where it stands in the file, such as "line 3"."""
    cells: Mapping[str, Any]


Line = tuple[str, list[str]]
"""A row of a grid, before its columns have names: its place and its cells."""


@attrs.frozen
class Table:
    path: Path
    columns: list[str]
    """The fields' names; "1", "2" and so on where the file gives none."""
    rows: list[Row]
    about: Mapping[str, Any] = attrs.field(factory=dict)
    """What the file says of itself, outside its rows."""
    notes: list[str] = attrs.Factory(list)
    named: bool = True


@attrs.frozen
class Request:
    """What the caller knows that can settle how a file is read."""

    config: RunConfig
    is_header: Callable[[list[str]], bool | None]
    """Whether these cells name columns; None if they may."""
    is_corpus: bool = False
    """The flags describe the corpus. For other files they settle only what is in doubt."""
    has_remarks: bool = False
    """Whether rows with no header may differ in length, as a dictionary's do."""
