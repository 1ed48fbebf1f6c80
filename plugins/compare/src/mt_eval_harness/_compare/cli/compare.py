"""`mt-eval compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mt_eval_harness._cli.pluggable import json_option
from mt_eval_harness._flags import comma_list
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, echo_json, warn
from mt_eval_harness.text import tidy

if TYPE_CHECKING:
    from mt_eval_harness._log.model import RunLog


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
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
@click.option(
    "--fail-if-worse-than",
    "baseline",
    metavar="LOG",
    help="Set each run against this one, list the sentences that changed, and exit with 1 if a "
    "run is significantly worse, or unfinished.",
)
@json_option
def compare(
    logs: tuple[str, ...],
    metrics: list[str] | None,
    by: str | None,
    shared_entries: bool,
    style: str,
    baseline: str | None,
    as_json: bool,
) -> None:
    """Say which run is best, by how much, and whether that is certain.

    A LOG may also be a folder of logs. The runs on each corpus are compared among themselves.

    \b
    Examples:
      mt-eval compare eval/logs
      mt-eval compare new.json --fail-if-worse-than accepted.json
    """
    from mt_eval_harness._compare.cli.guarding import guard
    from mt_eval_harness._compare.cli.render import render
    from mt_eval_harness._compare.ranking.compare import compare as compare_runs
    from mt_eval_harness._log.opening import open_file, open_files

    runs = [opened.log for opened in open_files(logs, warn)]
    if baseline:
        accepted = [opened.log for opened in open_files([baseline], warn)]
        click.get_current_context().exit(0 if guard(runs, accepted, metrics, as_json) else 1)
    files = [Path(name) for name in logs if Path(name).is_file()]
    if len(runs) == 1 and len(logs) == len(files) == 2:
        copies = [open_file(file).log for file in files]
        if copies[0].scoring.at == copies[1].scoring.at:
            warn("These two files are copies of one run.")
            runs = copies
    if len(runs) < 2:
        raise InputError(
            "Those files hold one run (a log and its report count once). Give two or more."
        )
    for number, group in enumerate(groups := _by_corpus(runs)):
        result = compare_runs(group, metrics, shared_entries=shared_entries, by=[by] if by else [])
        if as_json:
            echo_json(result)
        elif style == "text":
            echo(f"\n{'═' * 66}\n\n" * bool(number) + render(result, style, by))
        else:
            heading = f"{'%' if style == 'latex' else '##'} {tidy(result['corpus'])}\n\n"
            echo("\n" * bool(number) + heading * (len(groups) > 1) + render(result, style, by))
            echo(result["verdict"], err=True)
        for note in result["notes"]:
            warn(note)


def _by_corpus(runs: "Sequence[RunLog]") -> "list[list[RunLog]]":
    """If no corpus has two scored runs, they all stay together, so that the error says why."""
    from mt_eval_harness._compare.ranking.pairing import check_corpus

    def is_alike(one: "RunLog", other: "RunLog") -> bool:
        try:
            check_corpus([one, other], ["", ""])
        except InputError:
            return False
        return True

    groups: list[list[RunLog]] = []
    for log in runs:
        if not (own := next((group for group in groups if is_alike(group[0], log)), None)):
            groups.append(own := [])
        own.append(log)
    kept = [own for own in groups if len(own) > 1 and any(log.scoring.metrics for log in own)]
    for group in (own for own in groups if kept and own not in kept):
        why = "is the only run on" if len(group) == 1 else "and others have no scores on"
        warn(f"Left out {group[0].name}, which {why} its corpus, {group[0].corpus.id}.")
    return sorted(kept, key=lambda group: group[0].corpus.id) or [list(runs)]
