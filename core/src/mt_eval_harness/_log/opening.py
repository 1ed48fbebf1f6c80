"""Opening logs, ours or another tool's."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import FORMAT, RunLog
from mt_eval_harness._log.store import read_sealed
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand


class Opened(NamedTuple):
    log: RunLog
    document: dict[str, Any]
    """As it is stored, with its `log_path`."""


def open_file(path: Path) -> Opened:
    document, is_sealed = read_sealed(path)
    found = document.get("format") if isinstance(document, dict) else None
    if not str(found).startswith("mt-eval-run/"):
        wanted_by = f"{path} is no log of ours. Reading another tool's"
        imported = kept_registry().helper("import", wanted_by)
        document, is_sealed = imported(document, path), True
    elif found != FORMAT:
        raise InputError(
            f"{path} has the format {found}, which this version cannot read. Upgrade mt-eval."
        )
    document["log_path"] = str(path)
    return Opened(typed(document, is_sealed), document)


def open_files(names: Iterable[str | Path], warn: Callable[[str], None]) -> list[Opened]:
    """Each run once, as it was last scored. Among several files, one that is no log is skipped."""
    given = [path for name in names for path in expand(name)]
    paths = [file for path in given for file in sorted(path.glob("*.json")) or [path]]
    runs: dict[tuple[str, tuple[str, ...]], Opened] = {}
    # report.json only repeats another file, whose name says more.
    for path in sorted(paths, key=lambda path: path.name == "report.json"):
        try:
            log, _ = opened = open_file(path)
        except InputError as error:
            if len(paths) == 1 or not path.exists():
                raise
            warn(f"Skipped: {error}")
            continue
        # A copy whose outputs were edited is another run, whatever its id says.
        key = log.run_id, tuple(entry.predicted for entry in log.entries)
        if key not in runs or _precedence(log) > _precedence(runs[key].log):
            runs[key] = opened
    if not runs:
        raise InputError("None of those files is a run log. Give files that `mt-eval run` wrote.")
    return list(runs.values())


def _precedence(log: RunLog) -> tuple[int, str]:
    """Another tool's files are scored as they are read, so their time says nothing.

    Our report of one comes first, then the file that states the tool's version.
    """
    if log.imported and not log.scoring.again:
        return (1 if log.imported.version else 0), ""
    return 2, log.scoring.at
