"""Reading run logs. docs/reference/run-log.md describes the format.

Wherever a log is taken, it may be a dict or a `RunLog`.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import (
    Head,
    Layer,
    LogEntry,
    Resource,
    RunLog,
    RunWarning,
    Scored,
    SourceWords,
)
from mt_eval_harness._log.opening import open_file, open_files
from mt_eval_harness._log.sources import terms_of_log
from mt_eval_harness._log.store import fingerprint, is_intact
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError

__all__ = [
    "Head",
    "Layer",
    "LogEntry",
    "Resource",
    "RunLog",
    "RunWarning",
    "Scored",
    "SourceWords",
    "is_intact",
    "read_log",
    "read_logs",
    "require_sound",
    "sharing_terms",
    "typed",
]

Log = Mapping[str, Any] | RunLog


def read_log(path: str | Path) -> dict[str, Any]:
    """A run log or report, with its `log_path` added. Anything else raises InputError.

    One that an importer recognises comes back in our format, scored afresh and marked `imported`.
    """
    return open_file(Path(path)).document


def read_logs(names: Iterable[str | Path], warn: Callable[[str], None]) -> list[dict[str, Any]]:
    """Each run once, as it was last scored. Among several files, one that is no log is skipped."""
    return [opened.document for opened in open_files(names, warn)]


def require_sound(log: Log, *, allow_partial: bool = False) -> None:
    """Raise InputError unless the log is intact, its fingerprint holds, and its run is complete."""
    log = typed(log)
    changed = f"{log.name} was changed after it was written"
    if not log.is_intact:
        raise InputError(
            f"{changed}: its integrity check shows that it was edited. Give the original."
        )
    if log.fingerprint != fingerprint(log, [e.index for e in log.entries], log.scoring.spelling):
        raise InputError(
            f"{changed}: its fingerprint does not match its settings. Give the original."
        )
    if log.status == "failed" and not allow_partial:
        raise InputError(f"{log.name} is of a run in which every entry failed. Run it again.")
    if log.status != "complete" and not allow_partial:
        raise InputError(f"{log.name} is of a partial run. Finish it, and give the new log.")


def sharing_terms(log: Log, *, withheld: bool = True) -> Sharing:
    """The strictest of all the files behind the log's text, as they were and as they are now.

    An entry that a speaker keeps from being shared makes it local-only. If you leave such entries
    out yourself, give `withheld=False`.
    """
    log = typed(log)
    for metric in kept_registry().all("metrics") if withheld else ():
        # Finding its review, which may have come from another machine, tells what is withheld.
        getattr(metric.factory, "find", list)([log])
    return terms_of_log(log, withheld)
