"""`mt-eval suite` and `mt-eval table`."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mt_eval_harness.files import expand, expanded
from mt_eval_harness.terminal import echo, stdout_to_stderr, warn
from mt_eval_harness.text import counted

_PATH = click.Path(path_type=Path)


def _table_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
        click.option(
            "--format",
            "style",
            type=click.Choice(["text", "markdown", "latex", "csv"]),
            default="text",
            help="Print the table for a document or a spreadsheet.",
        ),
        click.option(
            "--metric",
            metavar="KEY,KEY",
            help="The scores in the table.  [default: the speakers', or the first of the runs' "
            "own --metrics, or else chrf_plus_plus]",
        ),
        click.option(
            "--plot",
            type=_PATH,
            metavar="FILE",
            help="Also draw the scores with their intervals, as .svg, .pdf or .png.",
        ),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@_table_options
def table(logs: tuple[str, ...], **wishes: Any) -> None:
    """Show systems by corpora, with each system's mean and rank.

    A LOG may also be a folder of logs.

    \b
    Example:
      mt-eval table eval/logs --metric chrf_plus_plus,bleu --format latex --plot scores.pdf
    """
    from mt_eval_suite.showing import Showing

    paths = [path for name in logs for path in expand(name)]
    files = [f for p in paths for f in (sorted(p.glob("*.json")) if p.is_dir() else []) or [p]]
    Showing(**wishes).show(files)


@click.command()
@click.argument("file", metavar="FILE.toml", type=_PATH)
@click.option("-o", "--output-dir", type=_PATH, help="Where logs go.  [default: eval/logs]")
@click.option("--dry-run", is_flag=True, help="Check every cell, and show what is left to do.")
@click.option(
    "--max-cost",
    type=click.FloatRange(0),
    metavar="USD",
    help="The most to spend on all the cells together.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="How many runs go on at once.  [default: 1]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
@_table_options
@click.pass_context
def suite(
    ctx: click.Context,
    /,
    file: Path,
    output_dir: Path | None,
    dry_run: bool,
    max_cost: float | None,
    jobs: int,
    scheduler: str | None,
    **wishes: Any,
) -> None:
    """Run every system in a file on every corpus in it, and show the table.

    Only what is missing or has changed is run. The exit code is 3 if a cell or an entry failed.

    \b
    Example:
      mt-eval suite experiment.toml --jobs 2 --max-cost 5
    """
    from mt_eval_suite import checking, cluster, dry_running, running
    from mt_eval_suite.cells import read_suite
    from mt_eval_suite.showing import Showing

    showing = Showing(**wishes)

    with stdout_to_stderr():
        cells = read_suite(expanded(file), output_dir, max_cost)
        plans = checking.check(
            cells, jobs, showing.metrics, dry_run, runs_here=not (dry_run or scheduler)
        )
    for message in checking.doubts(plans):
        warn(message)
    if scheduler:
        cluster.check(plans)
    if dry_run:
        dry_running.show(plans, showing.as_json)
        return
    with stdout_to_stderr():
        outcomes = running.run(plans, jobs, scheduler)
        running.mark_current(plans, outcomes)
    logs = [outcome.log_path for outcome in outcomes if outcome.log_path]
    unscored = [own.log_path for own in outcomes if own.is_unscored]
    if not unscored or len(unscored) < len(logs) or showing.as_json:
        corpora, systems = {cell.corpus for cell in cells}, {cell.system for cell in cells}
        showing.show(logs, corpora=corpora, systems=systems)
    if unscored:
        folders = sorted({str(Path(path).parent) for path in filter(None, unscored)})
        command = shlex.join(["mt-eval", "export", "--exporter", "outputs", "--report", *folders])
        echo(
            f"{counted(len(unscored), 'run')} had no references, and so no scores. For their "
            f"outputs as text files:\n  {command} -o outputs",
            err=showing.as_json or len(unscored) < len(logs),
        )
    ctx.exit(3 if running.report(cells, outcomes) else 0)
