"""`mt-eval test`."""

import itertools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from mt_eval_harness._cli.pluggable import (
    FILE,
    PluggableCommand,
    dictionary_option,
    fold_option,
    fst_option,
    json_option,
    metrics_option,
    option_values,
    registry,
    set_option,
)
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import stdout_to_stderr, warn


@click.command(cls=PluggableCommand, kinds=("metrics",))
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@metrics_option
@fst_option
@dictionary_option
@click.option("--encoding", metavar="NAME", help="The dictionary's.  [default: as in the run]")
@fold_option
@set_option
@click.option("--trust", is_flag=True, help="Let metrics run the programs that LOG names.")
@click.option("-o", "--output-dir", type=FILE, help="Where reports go.  [default: beside LOG]")
@json_option
@click.pass_context
def test(
    ctx: click.Context,
    /,
    logs: tuple[str, ...],
    sets: tuple[str, ...],
    trust: bool,
    output_dir: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score a run log again. Needs neither the corpus nor the method.

    Writes STEM_report.json, and report.json as the latest. A log or report of
    mt-eval-harness gives STEM_imported_report.json, and is left as it is.

    \b
    Example:
      mt-eval test eval/logs/LOG.json --metrics default,ter
    """
    from mt_eval_harness._cli.summary import print_breakdowns, print_runs
    from mt_eval_harness._rescore import rescore
    from mt_eval_harness._stored_config import working_folder
    from mt_eval_harness.files import make_private_folder, relative
    from mt_eval_harness.logs import read_logs, write_log

    changes = {name: value for name, value in flags.items() if value is not None}
    reports: list[dict[str, Any]] = []
    with stdout_to_stderr():
        runs = read_logs(logs, warn)
    for log in runs:
        folder = output_dir or Path(log["log_path"]).parent
        if output_dir is None and _is_read_only(folder):
            raise InputError(f"Cannot write in the folder {folder}. Give another with -o DIR.")
        with stdout_to_stderr():
            report = rescore(log, registry(ctx), trust, options=option_values(ctx, sets), **changes)
        make_private_folder(folder)
        report["config"]["working_folder"] = relative(working_folder(log), folder)
        path = write_log(report, _report_path(log, folder, {r["log_path"] for r in reports}))
        if _may_write(latest := folder / "report.json"):
            write_log(report, latest)
        else:
            warn(f"{latest} is not a report of ours, so it was left as it is.")
        reports.append(report | {"log_path": str(path)})
    if len(reports) == 1 and not as_json:
        print_breakdowns(reports[0])
    print_runs(reports, as_json)


def _report_path(log: Mapping[str, Any], folder: Path, taken: set[str]) -> Path:
    """A name that replaces nothing but an earlier report of ours."""
    given = Path(log["log_path"])
    stem = re.sub(r"[^\w.-]", "-", log["run_id"])[:150] if given.stem == "report" else given.stem
    stem = stem.removesuffix("_report")
    if log.get("imported"):  # the other tool calls its own report STEM_report.json
        stem = stem.removesuffix("_imported") + "_imported"
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}_report.json" for n in itertools.count(1))
    return next(path for path in paths if str(path) not in taken and _may_write(path))


def _is_read_only(folder: Path) -> bool:
    """Root may write anywhere, but a folder marked read-only is still meant to stay as it is."""
    return not (os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222)


def _may_write(path: Path) -> bool:
    from mt_eval_harness.logs import is_ours

    return not os.path.lexists(path) or is_ours(path)
