"""Bounds on users' files, far above real use. docs/corpora.md states them."""

from pathlib import Path

from mt_eval_harness.errors import InputError

FILE_BYTES = 256 * 2**20
LOG_BYTES = 2 * 2**30
ENTRIES = 1_000_000
TEXT_LENGTH = 100_000
NESTING = 64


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


def too_deep(path: Path) -> InputError:
    return InputError(f"{path} is nested past the limit of {NESTING} levels. Flatten it.")
