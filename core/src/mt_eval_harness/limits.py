"""Bounds on users' files, so that they fit in memory. docs/reference/files.md states them."""

from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError

__all__ = ["check_count", "check_depth", "check_parts", "check_size"]

FILE_BYTES = 160 * 2**20
DOCUMENT_BYTES = 16 * 2**20
LOG_BYTES = 2 * 2**30
ENTRIES = 500_000
PARTS = 5_000_000
COLUMNS = 16_384
TEXT_LENGTH = 100_000
NESTING = 64
OPTION_NESTING = 32  # a log holds options some levels down, and must itself stay readable
_HOLDERS = {dict, list, tuple}


def check_size(path: Path, size: int, limit: int = FILE_BYTES, what: str = "is") -> None:
    """Refuse a file of that many bytes. For an archive, `what` may be "unpacks to"."""
    if size > limit:
        raise InputError(f"{path} {what} over the limit of {limit >> 20:,} MiB. Split it.")


def most_unpacked(packed: int) -> int:
    """Real text packs to a tenth of its size at best, and markup to a fiftieth."""
    return min(FILE_BYTES, max(32 * 2**20, 200 * packed))


def check_count(path: Path, rows: int) -> None:
    """Refuse a file with that many rows."""
    if rows > ENTRIES + 100:  # room for titles and a header
        raise InputError(f"{path} has more than the limit of {ENTRIES:,} entries. Split it.")


def check_parts(path: Path, count: int, what: str, limit: int = PARTS) -> None:
    """Refuse a file with that many cells, tags or the like. Count them before you build any."""
    if count > limit:
        raise InputError(f"{path} has more than the limit of {limit:,} {what}. Split it.")


def check_values(path: Path, json_text: str, limit: int = PARTS) -> None:
    if len(json_text) > limit:
        check_parts(path, sum(map(json_text.count, ",[{")), "values", limit)


def check_depth(path: Path, depth: int) -> None:
    """Refuse a file whose elements stand that many levels inside each other."""
    if depth > NESTING:
        raise too_deep(path)


def check_nesting(what: str | Path, value: Any, limit: int = NESTING) -> None:
    level: list[Any] = [[value]]
    for _ in range(limit + 1):
        inside = (holder.values() if type(holder) is dict else holder for holder in level)
        if not (level := [item for items in inside for item in items if type(item) in _HOLDERS]):
            return
    raise too_deep(what, limit)


def too_deep(what: str | Path, limit: int = NESTING) -> InputError:
    return InputError(f"{what} is nested past the limit of {limit} levels. Flatten it.")
