"""`mt-eval learn`."""

from pathlib import Path
from typing import Any

import click

from mt_eval_harness._flags import FILE
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand, expanded
from mt_eval_harness.terminal import allow_local_only


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1)
@click.option(
    "--memory",
    type=FILE,
    required=True,
    help="The table to add to: a .csv, .tsv or .xlsx file. It is made if it is not there.",
)
@click.option("--by", metavar="NAME", help="Who approved it, for a file that does not say.")
@click.option(
    "--training",
    type=click.Choice(["yes", "no"]),
    help="Her answer to whether it may be trained on, where that is blank. A no always holds.",
)
@click.option(
    "--withdraw",
    metavar="NAME",
    multiple=True,
    help="Remove every row of this person, at her wish. Repeatable.",
)
@click.option("--tmx", type=FILE, metavar="FILE.tmx", help="Also write the memory as TMX.")
@click.option("--source-locale", metavar="CODE", help="The source language, if no file says.")
@click.option("--target-locale", metavar="CODE", help="The target language, if no file says.")
@click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of a table that is not Unicode, such as cp1252.",
)
@allow_local_only
def learn(files: tuple[str, ...], memory: Path, tmx: Path | None, **flags: Any) -> None:
    """Add speakers' corrections and approvals to a memory, for `translate --memory`.

    FILE is a sheet that came back, the file that its page saved, a review's folder, or a table
    with the columns source and correction.

    \b
    Examples:
      mt-eval learn sheet.xlsx --memory memory.csv
      mt-eval learn --memory memory.csv --tmx memory.tmx
    """
    from mt_eval_harness._translate.cli.learn_files import Lesson

    if not (files or tmx or flags["withdraw"]):
        raise click.UsageError("Give a FILE to learn from, or --withdraw, or --tmx.")
    if not (files or expanded(memory).exists()):
        raise InputError(f"There is no memory {memory}. Check the path.")
    paths = [path for name in files for path in expand(name)]
    Lesson(expanded(memory), **flags).run(paths, tmx and expanded(tmx))
