"""`mt-eval terms`."""

from pathlib import Path
from typing import get_args

import click

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand
from mt_eval_harness.terminal import echo, warn


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--sharing", type=click.Choice(get_args(Sharing)), help="Where the text may be sent.")
@click.option("--license", "license_", metavar="NAME", help="Its licence, such as CC-BY-4.0.")
@click.option(
    "--loosen",
    is_flag=True,
    help="Let --sharing be looser than before. Give this only if the text's owners agree.",
)
@click.option(
    "--encoding", metavar="NAME", help="The encoding of a file that is not Unicode, such as cp1252."
)
def terms(
    files: tuple[str, ...],
    sharing: Sharing | None,
    license_: str | None,
    loosen: bool,
    encoding: str | None,
) -> None:
    """Give a file its sharing terms, which every command then keeps.

    They go in FILE.terms.json. With no flag, the terms are shown.

    \b
    Example:
      mt-eval terms dev.tsv dictionary.csv --sharing local-only
    """
    from mt_eval_harness._tables.marked_text import rows_in
    from mt_eval_harness._tables.marking import check_can_mark, mark
    from mt_eval_harness._terms import SIDECAR, SharingTerms, terms_of

    paths: list[Path] = [p for name in files for p in expand(name) if not str(p).endswith(SIDECAR)]
    if not paths:
        raise InputError(f"Name the file that holds the text, and not its {SIDECAR}.")
    if loosen and not sharing:
        raise InputError("--loosen needs the new terms. Give --sharing no-training or open.")
    paths = [path.resolve() if path.name in ("", "..") else path for path in paths]
    for path in paths:
        check_can_mark(path, None if loosen else sharing)
    for path in paths:
        written = ""
        if sharing or license_:
            written = f" (written to {mark(path, SharingTerms(sharing, license_), encoding)})"
        if sharing == "local-only" and not any(rows_in(path, encoding)):
            warn(
                f"No text could be read in {path}, so only exact copies of it will be known. If it "
                "is text in another encoding, mark it again with --encoding."
            )
        stated = terms_of(path)
        licence = f", licence {stated.license}" if stated.license else ""
        why = f", since {stated.why}" if stated.why else ""
        echo(
            f"{path}: {stated.sharing or 'no terms stated, so no-training'}{why}{licence}{written}"
        )
