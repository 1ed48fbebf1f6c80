"""`mt-eval compare`."""

from pathlib import Path

import click

from mt_eval_harness._cli.pluggable import json_option
from mt_eval_harness._flags import comma_list
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, echo_json, warn


@click.command()
@click.argument("logs", metavar="LOG LOG...", nargs=-1, required=True)
@click.option(
    "--metrics",
    callback=comma_list,
    metavar="KEY,KEY",
    help="Compare only these metrics, and rank by the first.  [default: all, ranked "
    "by the lead over chance]",
)
@click.option(
    "--by",
    metavar="FIELD",
    help="Also break the scores down by length, or by any field of the corpus.",
)
@click.option(
    "--shared-entries",
    is_flag=True,
    help="Keep the runs that cover only part of the corpus, and compare all runs on "
    "the entries that they share.",
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown", "latex"]),
    default="text",
    help="Print the tables for a document.",
)
@json_option
def compare(
    logs: tuple[str, ...],
    metrics: list[str] | None,
    by: str | None,
    shared_entries: bool,
    style: str,
    as_json: bool,
) -> None:
    """Say which run is best, by how much, and whether that is certain.

    \b
    Example:
      mt-eval compare eval/logs/*.json
    """
    from mt_eval_harness._compare.cli.render import render
    from mt_eval_harness._compare.ranking.compare import compare as compare_runs
    from mt_eval_harness._log.opening import open_file, open_files

    runs = [opened.log for opened in open_files(logs, warn)]
    if len(runs) == 1 and len(logs) == 2 and not any("*" in name for name in logs):
        copies = [open_file(Path(name)).log for name in logs]
        if copies[0].scoring.at == copies[1].scoring.at:
            warn("These two files are copies of one run.")
            runs = copies
    if len(runs) < 2:
        raise InputError(
            "Those files hold one run (a log and its report count once). Give two or more."
        )
    result = compare_runs(runs, metrics, shared_entries=shared_entries, by=[by] if by else [])
    if as_json:
        echo_json(result)
    else:
        echo(render(result, style, by))
        if style != "text":
            echo(result["verdict"], err=True)
    for note in result["notes"]:
        warn(note)
