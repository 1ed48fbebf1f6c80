"""`mt-eval test`."""

from pathlib import Path
from typing import Any

import click

from mt_eval_harness._cli.flags import (
    FILE,
    PluggableCommand,
    conventions_option,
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
@click.option(
    "--encoding", metavar="NAME", help="The dictionary's encoding.  [default: as in the run]"
)
@fold_option
@conventions_option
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

    Writes STEM_report.json, and report.json as the latest. Another tool's
    log gives STEM_imported_report.json, and is left as it is.

    \b
    Example:
      mt-eval test eval/logs/LOG.json --metrics default,ter
    """
    from mt_eval_harness._cli.render.summary import print_breakdowns, print_runs
    from mt_eval_harness._engine.session import Session
    from mt_eval_harness._jobs import live
    from mt_eval_harness._jobs.reading import open_logs
    from mt_eval_harness._jobs.reports import folder_beside, last_scored, write_report
    from mt_eval_harness._jobs.rescore import live_metrics, rescore

    changes = {name: value for name, value in flags.items() if value is not None}
    reports: list[dict[str, Any]] = []
    session = Session(registry(ctx))
    with stdout_to_stderr():
        runs, options = open_logs(logs, warn), option_values(ctx, sets)
        for log, found in zip(runs, live.find(session, runs), strict=True):
            folder = output_dir or folder_beside(log)
            report = rescore(session, log, trust, options=options, **changes)
            if options.keys().isdisjoint(live_metrics(session)):
                report = live.with_live(session, report, found, last_scored(log, folder))
            reports.append(write_report(report, folder, [r["log_path"] for r in reports], warn))
    if len(reports) == 1 and not as_json:
        print_breakdowns(reports[0])
    print_runs(reports, as_json)
