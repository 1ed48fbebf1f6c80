"""The commands that take in the reviewers' answers and use them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand
from mt_eval_harness.terminal import allow_local_only, echo, echo_json, warn, wrapped
from mt_eval_harness.text import counted
from mt_eval_review.commands.arguments import FOLDER, OUTPUT


def _scale(context: click.Context, parameter: click.Parameter, text: str) -> tuple[float, float]:
    number = r"\s*(-?\d{1,6}(?:\.\d{1,6})?)\s*"
    ends = re.fullmatch(f"{number}[-–]{number}", text)
    if not ends or float(ends[1]) >= float(ends[2]):
        raise click.BadParameter("Give the worst score and then the best, such as 0-100.")
    return float(ends[1]), float(ends[2])


@click.command("import")
@FOLDER
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--scale",
    metavar="LOW-HIGH",
    default="1-5",
    show_default=True,
    callback=_scale,
    help="The lowest and highest score of a table's scale.",
)
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read.")
@click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of a table that is not Unicode, such as cp1252.",
)
def import_(folder: Path, files: Sequence[str], **reading: Any) -> None:
    """Take in the files that reviewers sent back, or a table of ratings from elsewhere.

    A table has the columns reviewer, id, run and meaning, and may have fluency and correction.

    \b
    Example:
      mt-eval review import review answers-*.json speaker-2.xlsx
      mt-eval review import review ratings.tsv --scale 0-100
    """
    from mt_eval_review.importing import Import
    from mt_eval_review.learning import pass_withdrawals_on
    from mt_eval_review.plan import Plan

    job = Import(Plan.read(folder), **reading)
    try:
        lines = job.take(folder, [path for name in files for path in expand(name)])
    except InputError as error:
        raise InputError(f"{error}\nNothing was imported.") from None
    for line in (*lines, *pass_withdrawals_on(folder)):
        echo(line)
    for message in job.warnings:
        warn(message)


@click.command()
@FOLDER
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def results(folder: Path, as_json: bool) -> None:
    """Print the speakers' verdict, each run's scores, and how far the reviewers agree.

    \b
    Example:
      mt-eval review results review
    """
    from mt_eval_review.results import Results
    from mt_eval_review.showing import as_text

    found = Results(folder)
    if as_json:
        echo_json(found.as_data())
    else:
        echo(as_text(found.as_data(), found.plan))


@click.command()
@FOLDER
@click.option("-o", "--output", metavar="FILE.json", help="The new corpus.", **OUTPUT)
@allow_local_only
def corrections(folder: Path, output: Path, allow_local_only: bool) -> None:
    """Write the corpus with the reviewers' corrections as further references.

    \b
    Example:
      mt-eval review corrections review -o corrected.json
    """
    from mt_eval_review.corrections import write

    written = write(folder, output, allow_local_only)
    added = written.corrections
    echo(
        f"Wrote {output}: {counted(written.entries, 'entry')}, {counted(len(added), 'correction')}"
    )
    if barred := sum(not own.reviewer.allows_training for own in added):
        echo(f"{barred:,} of those may not be used for training, so --train leaves them out.")
    if foreign := sum(own.is_other_dialect for own in added):
        echo(f'{foreign:,} of those are marked "not my dialect", so they are no references.')
    if written.omitted:
        echo(f"Left out {counted(written.omitted, 'entry')} that should not be shared.")
    if post_edits := written.post_edits.most_common():
        counts = ", ".join(f"{count:,} of {name}" for name, count in post_edits)
        warn(
            f"Some corrections are post-edits of a run's output ({counts}). A post-edit favours "
            "the run that it came from, so do not use this corpus to choose between those runs."
        )


@click.command()
@FOLDER
@click.option(
    "--reviewer", metavar="NAME", required=True, help="The reviewer who asked to withdraw."
)
@click.confirmation_option(prompt="Remove all their work, for good?", help="Do not ask first.")
def withdraw(folder: Path, reviewer: str) -> None:
    """Remove a reviewer's ratings and corrections, at their wish.

    \b
    Example:
      mt-eval review withdraw review --reviewer speaker-1
    """
    from mt_eval_review import store
    from mt_eval_review.learning import pass_withdrawals_on
    from mt_eval_review.notices import withdrawal
    from mt_eval_review.plan import Plan

    Plan.read(folder)
    with store.opened(folder, to_write=True) as opened:
        if not (found := opened.named(reviewer)):
            names = ", ".join(known.name for known in opened.reviewers()) or "none"
            raise InputError(f"{folder} has no reviewer {reviewer!r}. Its reviewers: {names}.")
        opened.withdraw(found, opened.clock(found))
    for message in (withdrawal(found.name), *pass_withdrawals_on(folder)):
        echo(wrapped(message, "", ""))
