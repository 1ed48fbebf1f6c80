"""Printing, for commands. Results go to stdout, and everything else to stderr."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

import click

__all__ = ["echo", "echo_json", "table", "warn"]

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_ASCII = str.maketrans({"═": "=", "─": "-", "–": "-", "→": "->", "·": "|", "…": "..."})


def echo(text: str = "", *, err: bool = False) -> None:
    """Print text that may hold users' words: they cannot steer the terminal or crash it."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = _CONTROL.sub("\ufffd", text)
    if not encoding.lower().startswith("utf"):
        text = text.translate(_ASCII)
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=err)


def echo_json(value: object) -> None:
    """One line of ASCII, which any console and any reader takes."""
    click.echo(json.dumps(value, allow_nan=False))


def warn(message: str) -> None:
    text = f"Warning: {message}"
    echo(wrapped(text, "", "  ") if sys.stderr.isatty() else text, err=True)


def table(rows: Iterable[Sequence[object]], headers: Sequence[str], style: str = "simple") -> str:
    """Aligned columns, in one of tabulate's styles."""
    from tabulate import tabulate

    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    return tabulate(cells, headers, tablefmt=style, disable_numparse=True)


def wrapped(text: str, first: str, rest: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100) - 1
    return textwrap.fill(
        text,
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
