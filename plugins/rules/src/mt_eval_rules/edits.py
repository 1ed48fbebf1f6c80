"""Change text while keeping track of places in it."""

from collections.abc import Sequence
from typing import NamedTuple


class Edit(NamedTuple):
    """Puts `text` in place of a stretch. Lists of edits are in order, and do not overlap."""

    start: int
    end: int
    text: str

    def touches(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def shift(start: int, edits: Sequence[Edit]) -> int:
    """How far the edits move an untouched stretch that begins at `start`."""
    return sum(len(e.text) - (e.end - e.start) for e in edits if e.end <= start)
