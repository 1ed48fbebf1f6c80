"""`mt-eval review` and its commands."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand, write_text
from mt_eval_harness.terminal import echo, echo_json, warn, wrapped
from mt_eval_harness.text import counted

if TYPE_CHECKING:
    from mt_eval_review.plan import Plan


def _home(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    return path.expanduser()


_PATH = click.Path(path_type=Path)
_FOLDER = click.argument("folder", metavar="DIR", type=_PATH, callback=_home)
_OUTPUT: dict[str, Any] = {"required": True, "type": _PATH, "callback": _home}
_REVIEWERS = click.option(
    "--reviewer", "reviewers", metavar="NAME", multiple=True, help="Add a reviewer. Repeatable."
)
_WORDING = click.option(
    "--wording", metavar="en|es|FILE", help="What reviewers read, in place of DIR/wording.toml."
)
_ALLOW = click.option(
    "--allow-local-only",
    is_flag=True,
    help="Let local-only text go to these reviewers. Give this only if its owners agree.",
)


@click.group()
def review() -> None:
    """Ask speakers to rate and correct outputs, without knowing which run wrote them.

    \b
    Example:
      mt-eval review create review eval/logs/*.json --reviewer speaker-1
      mt-eval review pack review --reviewer speaker-1 -o speaker-1.html
      mt-eval review import review answers-speaker-1.json
      mt-eval review results review
    """


@review.command()
@_FOLDER
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option(
    "--entries",
    metavar="N",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    help="How many entries to draw at random.",
)
@_REVIEWERS
@click.option(
    "--show-reference",
    is_flag=True,
    help="Show the reference, for reviewers who do not read the source language.",
)
@click.option(
    "--letters",
    metavar="'â ê kw'",
    help="The letters that get a button, for typing corrections.  [default: the "
    "references' special letters]",
)
@click.option(
    "--wording", metavar="en|es|FILE", default="en", show_default=True, help="What reviewers read."
)
def create(
    folder: Path,
    logs: tuple[str, ...],
    entries: int,
    reviewers: tuple[str, ...],
    show_reference: bool,
    letters: str | None,
    wording: str,
) -> None:
    """Make a review of some runs, in a new folder.

    \b
    Example:
      mt-eval review create review eval/logs/*.json --reviewer speaker-1 --reviewer speaker-2
    """
    from mt_eval_harness.logs import read_logs
    from mt_eval_review import creating

    plan = creating.create(
        folder,
        read_logs(logs, warn),
        entries,
        reviewers,
        shows_reference=show_reference,
        letters=letters,
        wording_name=wording,
        warn=warn,
    )
    echo(wrapped(f"Created {folder}: {creating.summary(plan)}", "", ""))
    if wording == "en" and plan.source_side["lang"].split("-")[0] == "es":
        echo("For a page in Spanish, give --wording es to either command below.")
    place, name = shlex.quote(str(folder)), shlex.quote(reviewers[0] if reviewers else "NAME")
    echo("\nSend each reviewer a file that works offline, or give them links:")
    echo(f"  mt-eval review pack {place} --reviewer {name} -o pack.html")
    echo(f"  mt-eval review serve {place}" + ("" if reviewers else " --reviewer NAME"))


@review.command()
@_FOLDER
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. For phones, give this computer's address on their network.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8380,
    show_default=True,
    metavar="NUMBER",
    help="The port to listen on; 0 picks a free one.",
)
@_REVIEWERS
@_WORDING
@_ALLOW
def serve(
    folder: Path,
    host: str,
    port: int,
    reviewers: tuple[str, ...],
    wording: str | None,
    allow_local_only: bool,
) -> None:
    """Serve the review, and print each reviewer's link and their progress.

    \b
    Example:
      mt-eval review serve review --host 192.168.1.20
    """
    from mt_eval_harness.sharing import is_loopback
    from mt_eval_review import serving, store
    from mt_eval_review.plan import Plan

    plan, words = Plan.read(folder), _words(folder, wording)
    if not is_loopback(host):
        _check_terms(plan, folder, allow_local_only)
        warn(
            "The pages and answers travel unencrypted, and whoever has a link can answer as that "
            "reviewer. Use a network that you trust."
        )
    with store.opened(folder, to_write=True) as opened:
        for name in reviewers:
            opened.add(name)
        if not opened.reviewers():
            raise InputError(f"{folder} has no reviewer yet. Add one with --reviewer NAME.")
    serving.serve(folder, plan, words, host, port)


@review.command()
@_FOLDER
@click.option(
    "--reviewer",
    metavar="NAME",
    required=True,
    help="The reviewer that it is for. A new name joins the review.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE.html|FILE.xlsx",
    help="The file to write: a page or a workbook.",
    **_OUTPUT,
)
@_WORDING
@_ALLOW
def pack(
    folder: Path, reviewer: str, output: Path, wording: str | None, allow_local_only: bool
) -> None:
    """Write one reviewer's page as a file that works offline, or as a workbook.

    \b
    Example:
      mt-eval review pack review --reviewer speaker-1 -o speaker-1.html
    """
    from mt_eval_review import page, store, workbook
    from mt_eval_review.handout import Handout
    from mt_eval_review.plan import Plan

    plan, words = Plan.read(folder), _words(folder, wording)
    if (suffix := output.suffix.lower()) not in (".html", ".htm", ".xlsx"):
        raise InputError(f"{output} must end in .html for a page, or in .xlsx for a workbook.")
    _check_terms(plan, folder, allow_local_only)
    with store.opened(folder, to_write=True) as opened:
        is_new = not opened.named(reviewer)
        handout = Handout.of(opened, plan, opened.add(reviewer), words)
        if suffix == ".xlsx":
            workbook.write(handout, output)
        else:
            write_text(output, page.render(handout, is_served=False))
    echo(f"Wrote {output} for {handout.name}{', who is new to this review' if is_new else ''}.")
    back = "the workbook" if suffix == ".xlsx" else "the file of answers that the page saves"
    echo(f"Send it to them alone. When {back} comes back:")
    echo(f"  mt-eval review import {shlex.quote(str(folder))} FILE")


def _scale(context: click.Context, parameter: click.Parameter, text: str) -> tuple[float, float]:
    number = r"\s*(-?\d{1,6}(?:\.\d{1,6})?)\s*"
    ends = re.fullmatch(f"{number}[-–]{number}", text)
    if not ends or float(ends[1]) >= float(ends[2]):
        raise click.BadParameter("Give the worst score and then the best, such as 0-100.")
    return float(ends[1]), float(ends[2])


@review.command("import")
@_FOLDER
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
    from mt_eval_review.plan import Plan

    job = Import(Plan.read(folder), **reading)
    try:
        lines = job.take(folder, [path for name in files for path in expand(name)])
    except InputError as error:
        raise InputError(f"{error}\nNothing was imported.") from None
    for line in lines:
        echo(line)
    if job.is_new:
        echo("If you have scored logs with `mt-eval test --review`, do that again for all of them.")
    for message in job.warnings:
        warn(message)


@review.command()
@_FOLDER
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


@review.command()
@_FOLDER
@click.option("-o", "--output", metavar="FILE.json", help="The new corpus.", **_OUTPUT)
def corrections(folder: Path, output: Path) -> None:
    """Write the corpus with the reviewers' corrections as further references.

    \b
    Example:
      mt-eval review corrections review -o corrected.json
    """
    from mt_eval_review.corrections import write

    written = write(folder, output)
    added = written.corrections
    echo(
        f"Wrote {output}: {counted(written.entries, 'entry')}, {counted(len(added), 'correction')}"
    )
    if barred := sum(not own.reviewer.allows_training for own in added):
        echo(f"{barred:,} of those may not be used for training, so --train leaves them out.")
    if written.omitted:
        echo(f"Left out {counted(written.omitted, 'entry')} that should not be shared.")
    if post_edits := written.post_edits.most_common():
        counts = ", ".join(f"{count:,} of {name}" for name, count in post_edits)
        warn(
            f"Some corrections are post-edits of a run's output ({counts}). A post-edit favours "
            "the run that it came from, so do not use this corpus to choose between those runs."
        )


@review.command()
@_FOLDER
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
    from mt_eval_review.notices import withdrawal
    from mt_eval_review.plan import Plan

    Plan.read(folder)
    with store.opened(folder, to_write=True) as opened:
        if not (found := opened.named(reviewer)):
            names = ", ".join(known.name for known in opened.reviewers()) or "none"
            raise InputError(f"{folder} has no reviewer {reviewer!r}. Its reviewers: {names}.")
        opened.withdraw(found, opened.clock(found))
    echo(wrapped(withdrawal(found.name), "", ""))


def _words(folder: Path, name: str | None) -> dict[str, Any]:
    from mt_eval_review import wording
    from mt_eval_review.plan import WORDING

    return wording.load(name or folder / WORDING)


def _check_terms(plan: "Plan", folder: Path, is_allowed: bool) -> None:
    if plan.terms(folder) == "local-only" and not is_allowed:
        raise InputError(
            f"The text in {folder} is local-only, and this would take it to another device. Use "
            "`review serve` on this computer alone; or, if the text's owners agree that these "
            "reviewers get it, add --allow-local-only."
        )
