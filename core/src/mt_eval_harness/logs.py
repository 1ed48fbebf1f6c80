"""Reading run logs. docs/reference/run-log.md describes the format."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness._jobs.reading import open_log, open_logs
from mt_eval_harness._log import fingerprint
from mt_eval_harness._log.convert import from_dict
from mt_eval_harness._log.store import is_intact
from mt_eval_harness.config import Sharing

__all__ = [
    "as_they_stand",
    "fingerprint_holds",
    "is_intact",
    "read_log",
    "read_logs",
    "require_sound",
    "sharing_terms",
    "without_keys",
]


def read_log(path: str | Path) -> dict[str, Any]:
    """A run log or report, with its `log_path` added. Anything else raises InputError.

    One that an importer recognises comes back in our format, scored afresh and marked `imported`.
    """
    return dict(open_log(Path(path)).stored)


def read_logs(names: Iterable[str | Path], warn: Callable[[str], None]) -> list[dict[str, Any]]:
    """Each run once, as it was last scored. Among several files, one that is no log is skipped."""
    return [dict(log.stored) for log in open_logs(names, warn)]


def as_they_stand(logs: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Under today's scoring rules, and with their review's ratings as they are now."""
    from mt_eval_harness._engine.session import Session
    from mt_eval_harness._jobs.live import as_dicts

    return as_dicts(Session(), list(map(from_dict, logs)))


def fingerprint_holds(log: Mapping[str, Any]) -> bool:
    """Whether the stored fingerprint is the one that follows from the rest of the log."""
    return fingerprint.holds(from_dict(log))


def require_sound(log: Mapping[str, Any], *, allow_partial: bool = False) -> None:
    """Raise InputError unless the log is intact, its fingerprint holds, and its run is complete."""
    fingerprint.require_sound(from_dict(log), allow_partial)


def without_keys(data: Any, logs: Iterable[Mapping[str, Any]]) -> Any:
    """JSON-like data, less any key that an older release left in those logs' options."""
    from mt_eval_harness._engine.secrets import Secrets

    secrets, options = Secrets(), [log["config"]["options"] for log in logs]
    for own in options:
        secrets.note(own)
    return secrets.scrub(data) if secrets.found_in(repr(options)) else data


def sharing_terms(log: Mapping[str, Any], *, withheld: bool = True) -> Sharing:
    """The strictest of all the files behind the log's text, as they were and as they are now.

    An entry that a speaker keeps from being shared makes it local-only. If you leave such entries
    out yourself, give `withheld=False`.
    """
    from mt_eval_harness._engine.session import Session
    from mt_eval_harness._jobs.live import find
    from mt_eval_harness._jobs.log_terms import terms_of_log

    run = from_dict(log)
    if withheld:
        find(Session(), [run])  # its review may have come from another machine
    return terms_of_log(run, withheld)
