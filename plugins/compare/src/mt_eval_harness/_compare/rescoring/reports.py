"""Where a report is written. It replaces nothing but an earlier report of ours."""

import itertools
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._log.convert import to_dict
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._log.opening import open_file
from mt_eval_harness._log.sources import terms_of_log, working_folder
from mt_eval_harness._log.store import write_log
from mt_eval_harness._tables.log_heads import read_head
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import relative
from mt_eval_harness.sharing import make_folder_for
from mt_eval_harness.text import short_list


def folder_beside(log: RunLog) -> Path:
    """Root may write anywhere, but a folder marked read-only is still meant to stay as it is."""
    folder = Path(log.name).parent
    if not (os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222):
        raise InputError(f"Cannot write in the folder {folder}. Give another with -o DIR.")
    return folder


def last_scored(log: RunLog, folder: Path) -> RunLog:
    """The report that a new one would replace, if it is of this run and newer; or else the log."""
    try:
        report = open_file(report_path(log, folder, ())).log
    except InputError:
        return log
    is_same = [e.predicted for e in report.entries] == [e.predicted for e in log.entries]
    is_newer = report.run_id == log.run_id and report.scoring.at > log.scoring.at
    return report if is_same and is_newer else log


def write_report(
    report: RunLog, document: Mapping[str, Any], path: Path, warn: Callable[[str], None]
) -> dict[str, Any]:
    """There, and as report.json too. `document` is the log's. Returns it as it was written."""
    make_folder_for(terms_of_log(report), folder := path.parent)
    config = attrs.evolve(report.config, working_folder=relative(working_folder(report), folder))
    if lost := _only_in(path, report):
        warn(
            f"The new {path} lacks {short_list(lost)}, which the report that it replaces had. To "
            "get that back, score the log again with the flags that you gave then."
        )
    written = write_log(to_dict(attrs.evolve(report, config=config), document), path)
    if _may_write(latest := folder / "report.json"):
        write_log(written, latest)
    else:
        warn(f"{latest} is not a report of ours, so it was left as it is.")
    return written


def _only_in(path: Path, report: RunLog) -> list[str]:
    """The metrics of the report that is there now, if any, which the new one lacks."""
    head = read_head(path)
    return [key for key in head.signatures if key not in report.signatures] if head else []


def report_path(report: RunLog, folder: Path, taken: Collection[Path]) -> Path:
    stem = Path(report.name).stem
    stem = re.sub(r"[^\w.-]", "-", report.run_id)[:150] if stem == "report" else stem
    stem = stem.removesuffix("_report")
    if report.imported:  # the other tool may call its own report STEM_report.json
        stem = stem.removesuffix("_imported") + "_imported"
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}_report.json" for n in itertools.count(1))
    return next(path for path in paths if path not in taken and _may_write(path))


def _may_write(path: Path) -> bool:
    return not os.path.lexists(path) or bool(read_head(path))
