"""The commands that make a review and take it to reviewers."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import write_text
from mt_eval_harness.sharing import is_loopback, may_send
from mt_eval_harness.terminal import allow_local_only, echo, warn, wrapped
from mt_eval_review.commands.arguments import FOLDER, OUTPUT

if TYPE_CHECKING:
    from mt_eval_review.plan import Plan


_REVIEWERS = click.option(
    "--reviewer", "reviewers", metavar="NAME", multiple=True, help="Add a reviewer. Repeatable."
)
_WORDING = click.option(
    "--wording", metavar="en|es|FILE", help="What reviewers read, in place of DIR/wording.toml."
)


@click.command()
@FOLDER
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


@click.command()
@FOLDER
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
@allow_local_only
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


@click.command()
@FOLDER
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
    **OUTPUT,
)
@_WORDING
@allow_local_only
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


def _words(folder: Path, name: str | None) -> dict[str, Any]:
    from mt_eval_review import wording
    from mt_eval_review.plan import WORDING

    return wording.load(name or folder / WORDING)


def _check_terms(plan: "Plan", folder: Path, is_allowed: bool) -> None:
    if not (is_allowed or may_send(plan.terms(folder), None)):
        raise InputError(
            f"The text in {folder} is local-only, and this would take it to another device. Use "
            "`review serve` on this computer alone; or, if the text's owners agree that these "
            "reviewers get it, add --allow-local-only."
        )
