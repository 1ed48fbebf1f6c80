"""`mt-eval test`."""

from pathlib import Path
from typing import Any

import click

from mt_eval_harness._cli.pluggable import PluggableCommand, json_option, registry
from mt_eval_harness._flags import FILE, setting_options
from mt_eval_harness._settings import Settings
from mt_eval_harness.stopping import deadline
from mt_eval_harness.terminal import stdout_to_stderr, warn


@click.command(cls=PluggableCommand, kinds=("metrics",))
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@setting_options(
    "metrics",
    "fst",
    "dictionary",
    "fold_spelling",
    "conventions",
    "vouch_local",
    encoding="The dictionary's encoding.  [default: as in the run]",
)
@click.option("--trust", is_flag=True, help="Let metrics run the programs that LOG names.")
@click.option("-o", "--output-dir", type=FILE, help="Where reports go.  [default: beside LOG]")
@json_option
@click.pass_context
def test(
    ctx: click.Context,
    logs: tuple[str, ...],
    settings: Settings,
    trust: bool,
    output_dir: Path | None,
    as_json: bool,
) -> None:
    """Score a run log again. Needs neither the corpus nor the method.

    Writes STEM_report.json, and report.json as the latest. Another tool's
    log gives STEM_imported_report.json, and is left as it is.

    \b
    Example:
      mt-eval test eval/logs/LOG.json --metrics default,ter
    """
    from mt_eval_harness._cli.summary import print_runs
    from mt_eval_harness._compare.cli.summaries import print_breakdowns
    from mt_eval_harness._compare.rescoring import live
    from mt_eval_harness._compare.rescoring.reports import (
        folder_beside,
        last_scored,
        report_path,
        write_report,
    )
    from mt_eval_harness._compare.rescoring.rescore import live_metrics, rescore
    from mt_eval_harness._log.convert import head_of
    from mt_eval_harness._log.opening import open_files
    from mt_eval_harness._pipeline.session import Session

    ctx.with_resource(deadline())
    reports: list[dict[str, Any]] = []
    session, written = Session(registry(ctx)), list[Path]()
    changes = settings.routed(session.registry.all("metrics")).changes()
    with stdout_to_stderr():
        opened = open_files(logs, warn)
        everything_found = live.find(session, [log for log, _ in opened])
        for (log, document), found in zip(opened, everything_found, strict=True):
            folder = output_dir or folder_beside(log)
            report = rescore(session, log, trust, **changes)
            if changes["options"].keys().isdisjoint(live_metrics(session)):
                report = live.with_live(session, report, found, last_scored(log, folder))
            written.append(path := report_path(report, folder, written))
            reports.append(write_report(report, document, path, warn))
    if len(reports) == 1 and not as_json:
        print_breakdowns(head_of(reports[0]))
    print_runs(reports, as_json)
