"""`mt-eval terms`."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import click

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand, read_json, write_text
from mt_eval_harness.sharing import SIDECAR, stricter, terms_of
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
        _check(path, sharing)
    given = {
        key: value for key, value in {"sharing": sharing, "license": license_}.items() if value
    }
    for path in paths:
        sidecar = path.with_name(path.name + SIDECAR)
        if given:
            earlier = read_json(sidecar) if sidecar.exists() else {}
            if not isinstance(earlier, dict):
                raise InputError(f"{sidecar} does not hold terms. Move it away.")
            write_text(sidecar, json.dumps(earlier | given, indent=2) + "\n")
            if path.is_symlink():
                warn(f"{path} is a link. Mark the file that it points to as well: {path.resolve()}")
        stated = terms_of(path)
        shown: str = stated.sharing or "no terms stated, so no-training"
        shown += f", licence {stated.license}" if stated.license else ""
        echo(f"{path}: {shown} (written to {sidecar})" if given else f"{path}: {shown}")


def _check(path: Path, sharing: Sharing | None) -> None:
    if not path.exists() or not path.name:
        raise InputError(f"There is no file {path}. Check the path.")
    stated = terms_of(path).sharing
    if sharing and stricter(stated, sharing) != sharing:
        raise InputError(
            f"{path} is marked {stated}, and this command never loosens terms. If the text's "
            f"owners agree, change the mark by hand, in the file or in {path.name}{SIDECAR}."
        )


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
        warn(f"--sharing lasts for this command alone. To keep it for good, run:\n  {command}")
