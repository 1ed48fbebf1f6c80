"""Pieces of the sentences that users read."""

import difflib
import traceback
from collections.abc import Iterable
from pathlib import Path

from mt_eval_harness.errors import InputError, StopRun, Unavailable
from mt_eval_harness.text import short_list


def choices(wanted: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = sorted(known)
    if near := difflib.get_close_matches(wanted, names, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from: {short_list(names, 20)}." if names else "There are none."


def describe(error: BaseException) -> str:
    """One line for an exception from other people's code, with where it was raised."""
    if isinstance(error, InputError | StopRun | Unavailable):
        return str(error)
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    ours = str(Path(__file__).parents[1])
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith((ours, "<"))]
    if not theirs or isinstance(error, SyntaxError):
        return text
    return f"{text} ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})"


def full_name(label: str, model: str | None) -> str:
    """Of a run. A label from a sweep has the model in it already."""
    return f"{label} ({model})" if model and " model=" not in label else label
