"""The exceptions that core and plugins raise to each other."""

from collections.abc import Sequence
from typing import Any

__all__ = ["InputError", "LogNotWritten", "StopRun", "Unavailable"]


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
