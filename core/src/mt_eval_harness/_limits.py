"""Bounds on users' files, far above real use. docs/corpora.md states them."""

from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError

FILE_BYTES = 256 * 2**20
LOG_BYTES = 2 * 2**30
ENTRIES = 1_000_000
TEXT_LENGTH = 100_000
NESTING = 64
OPTION_NESTING = 32  # a log holds options some levels down, and must itself stay readable
_HOLDERS = (dict, list, tuple)


def check_size(path: Path, size: int, limit: int = FILE_BYTES, what: str = "is") -> None:
    if size > limit:
        raise InputError(f"{path} {what} over the limit of {limit >> 20:,} MiB. Split it.")


def check_count(path: Path, rows: int) -> None:
    if rows > ENTRIES + 100:  # room for titles and a header
        raise InputError(f"{path} has more than the limit of {ENTRIES:,} entries. Split it.")


def check_length(path: Path, place: str, text: str) -> str:
    if len(text) > TEXT_LENGTH:
        raise InputError(
            f"{path}, {place}: a text is over the limit of {TEXT_LENGTH:,} characters. Split it "
            "into sentences, or look there for a quote that is never closed."
        )
    return text


def check_nesting(what: str | Path, value: Any, limit: int = NESTING) -> None:
    level = [value]
    for _ in range(limit + 1):
        holders = [v.values() if isinstance(v, dict) else v for v in level if type(v) in _HOLDERS]
        if not (level := [item for holder in holders for item in holder]):
            return
    raise too_deep(what, limit)


def too_deep(what: str | Path, limit: int = NESTING) -> InputError:
    return InputError(f"{what} is nested past the limit of {limit} levels. Flatten it.")
