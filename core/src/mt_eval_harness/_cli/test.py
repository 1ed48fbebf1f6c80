"""`mt-eval test`."""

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
from mt_eval_harness.terminal import stdout_to_stderr, warn


@click.command(cls=PluggableCommand, kinds=("metrics",))
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@metrics_option
@fst_option
@dictionary_option
@fold_option
@set_option
@click.option("-o", "--output-dir", type=FILE, help="Where reports go.  [default: beside LOG]")
@json_option
@click.pass_context
def test(
    ctx: click.Context,
    /,
    logs: tuple[str, ...],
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
    from mt_eval_harness._cli.summary import print_breakdowns, print_runs
    from mt_eval_harness._rescore import rescore
    from mt_eval_harness._stored_config import working_folder
    from mt_eval_harness.files import make_private_folder, relative
    from mt_eval_harness.logs import read_logs, write_log

    changes = {name: value for name, value in flags.items() if value is not None}
    reports = []
    for log in read_logs(logs, warn):
        with stdout_to_stderr():
            report = rescore(log, registry(ctx), options=option_values(ctx, sets), **changes)
        given = Path(log["log_path"])
        folder = output_dir or given.parent
        make_private_folder(folder)
        report["config"]["working_folder"] = relative(working_folder(log), folder)
        stem = Path(log["run_id"]).name if given.stem == "report" else given.stem
        path = write_log(report, folder / f"{stem.removesuffix('_report')}_report.json")
        write_log(report, folder / "report.json")
        reports.append(report | {"log_path": str(path)})
    if len(reports) == 1 and not as_json:
        print_breakdowns(reports[0])
    print_runs(reports, as_json)
