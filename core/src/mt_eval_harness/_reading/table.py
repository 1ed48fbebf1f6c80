"""What every file format is read into."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs


@attrs.frozen
class Row:
    place: str
    """Where it stands in the file, such as "line 3"."""
    cells: Mapping[str, Any]


@attrs.frozen
class Table:
    path: Path
    rows: list[Row]
    about: Mapping[str, Any] = attrs.field(factory=dict)
    """What the file says of itself, outside its rows."""
