"""A document that can take over a person's edits from an earlier translation of it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol


class Merging(Protocol):
    """What a format with `keeps_edits = True` reads."""

    @property
    def record(self) -> Any:
        """JSON data by which it will know what it wrote. It is read after `content`."""

    def keep_edits(self, earlier: Path, record: Any, /) -> Collection[int]:
        """The positions of the passages that need no translation. `record` may be None."""
