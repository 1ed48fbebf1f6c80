"""Pieces of the sentences that users read."""

import difflib
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path

from mt_eval_harness.errors import InputError, StopRun, Unavailable


def some(items: Sequence[object], most: int = 5) -> str:
    """The first few items, and how many are left."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def choices(wanted: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = sorted(known)
    if near := difflib.get_close_matches(wanted, names, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from: {some(names, 20)}." if names else "There are none."


def describe(error: BaseException) -> str:
    """One line for an exception from other people's code, with where it was raised."""
    if isinstance(error, InputError | StopRun | Unavailable):
        return str(error)
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    ours = str(Path(__file__).parent)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith((ours, "<"))]
    if not theirs or isinstance(error, SyntaxError):
        return text
    return f"{text} ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})"
