"""`mt-eval terms`."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import click

from mt_eval_harness._corpora.terms import SIDECAR, SharingTerms, check_can_mark, mark, terms_of
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand
from mt_eval_harness.sharing import stricter
from mt_eval_harness.terminal import echo, warn


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--sharing", type=click.Choice(get_args(Sharing)), help="Where the text may be sent.")
@click.option("--license", "license_", metavar="NAME", help="Its licence, such as CC-BY-4.0.")
def terms(files: tuple[str, ...], sharing: Sharing | None, license_: str | None) -> None:
    """Write a file's sharing terms beside it, so that every command keeps them.

    They go in FILE.terms.json: copy and rename it with the file. With no flag, the terms are shown.

    \b
    Example:
      mt-eval terms dev.tsv dictionary.csv --sharing local-only
    """
    paths = [path for name in files for path in expand(name) if not str(path).endswith(SIDECAR)]
    if not paths:
        raise InputError(f"Name the file that holds the text, and not its {SIDECAR}.")
    paths = [path.resolve() if path.name in ("", "..") else path for path in paths]
    for path in paths:
        check_can_mark(path, sharing)
    for path in paths:
        written = ""
        if sharing or license_:
            written = f" (written to {mark(path, SharingTerms(sharing, license_))})"
            if path.is_symlink():
                warn(f"{path} is a link. Mark the file that it points to as well: {path.resolve()}")
        stated = terms_of(path)
        licence = f", licence {stated.license}" if stated.license else ""
        echo(f"{path}: {stated.sharing or 'no terms stated, so no-training'}{licence}{written}")


def mention(sharing: Sharing, names: Iterable[str | Path]) -> None:
    """Say how to make `--sharing` last, unless the corpus's files have those terms already."""
    files = [path for name in names for path in expand(name) if path.is_file()]
    unmarked = []
    for path in files:
        own = terms_of(path).sharing
        is_allowed = stricter(own, sharing) == sharing
        if is_allowed and sharing != (own or "no-training"):
            unmarked.append(str(path))
    if unmarked:
        command = shlex.join(["mt-eval", "terms", *unmarked, "--sharing", sharing])
        warn(
            "--sharing applies to this command alone. To store these terms with the file, run:\n  "
            f"{command}"
        )
