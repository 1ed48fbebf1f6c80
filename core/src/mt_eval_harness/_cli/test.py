"""`mt-eval test`."""

import contextlib
import sys
from pathlib import Path
from typing import Any

import click

from mt_eval_harness._cli.pluggable import (
    FILE,
    PluggableCommand,
    json_option,
    metrics_option,
    option_values,
    registry,
    set_option,
)


@click.command(cls=PluggableCommand, kinds=("metrics",))
@click.argument("log", type=FILE)
@metrics_option
@set_option
@click.option("-o", "--output-dir", type=FILE, help="Where reports go.  [default: beside LOG]")
@json_option
@click.pass_context
def test(
    ctx: click.Context,
    /,
    log: Path,
    sets: tuple[str, ...],
    output_dir: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score a run log again. Needs neither the corpus nor the method.

    Writes STEM_report.json, and report.json as the latest.

    \b
    Example:
      mt-eval test eval/logs/LOG.json --metrics default,ter
    """
    from mt_eval_harness._cli.summary import print_runs
    from mt_eval_harness._rescore import rescore
    from mt_eval_harness.files import make_private_folder
    from mt_eval_harness.logs import read_log, write_log

    changes = {name: value for name, value in flags.items() if value is not None}
    with contextlib.redirect_stdout(sys.stderr):
        report = rescore(read_log(log), registry(ctx), options=option_values(ctx, sets), **changes)
    folder = output_dir or log.parent
    make_private_folder(folder)
    stem = report["run_id"] if log.stem == "report" else log.stem.removesuffix("_report")
    path = write_log(report, folder / f"{Path(stem).name}_report.json")
    write_log(report, folder / "report.json")
    print_runs([report | {"log_path": str(path)}], as_json)
