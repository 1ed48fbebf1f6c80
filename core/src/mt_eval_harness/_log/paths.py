"""Where the files that a log names are now."""

import os
from pathlib import Path
from typing import Any

from mt_eval_harness._log.heads import Head
from mt_eval_harness._log.model import RunLog


def working_folder(log: Head | RunLog) -> Path:
    """Where the run was made, if its log has not moved since."""
    return Path(os.path.normpath(Path(log.name).parent.absolute() / log.config.working_folder))


def locate(log: Head | RunLog, path: str | Path) -> Path | None:
    """Where it was, or from here, or beside the log."""
    beside = Path(log.name).with_name(Path(path).name or "_")
    places = Path(os.path.normpath(working_folder(log) / path)), Path(path), beside
    return next((place for place in places if place.exists()), None)


def located(log: Head | RunLog, path: str | Path) -> str:
    """The same, but as the log has it if it is nowhere: it may be a name."""
    return str(locate(log, path) or path)


def relocated(log: Head | RunLog, value: Any) -> Any:
    """An option's stored value, with each of the run's files in it where that file is now."""
    if isinstance(value, list):
        return [relocated(log, item) for item in value]
    if isinstance(value, dict):
        return {key: relocated(log, item) for key, item in value.items()}
    if isinstance(value, str) and any(value == resource.path for resource in log.resources):
        return located(log, value)
    return value
