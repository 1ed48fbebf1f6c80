"""The exceptions that core and plugins raise to each other, and pieces of their messages."""

import difflib
import re
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness.text import short_list

__all__ = ["InputError", "LogNotWritten", "StopRun", "Unavailable", "choices"]


class InputError(Exception):
    """Something the user gave is wrong. The message names the file, the place and the next step."""


class LogNotWritten(InputError):
    """A run was scored, but its log could not be written. The message says where its outputs are.

    `log` holds what would have been written.
    """

    def __init__(self, message: str, log: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.log = log or {}


class Unavailable(Exception):
    """A metric cannot be computed for this run. The message is reported as the reason."""


class StopRun(Exception):
    """A method or stage cannot go on, so the run ends with a partial log.

    `results` holds what the interrupted call had already finished.
    """

    def __init__(self, message: str, results: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.results = list(results)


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
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        frame for frame in frames if not re.search(r"^<|[/\\]mt_eval_harness[/\\]", frame.filename)
    ]
    if not theirs or isinstance(error, SyntaxError):
        return text
    return f"{text} ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})"
