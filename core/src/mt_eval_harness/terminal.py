"""Printing, for commands. Results go to stdout, and everything else to stderr."""

import contextlib
import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import click

__all__ = ["echo", "echo_json", "figure", "money", "stdout_to_stderr", "table", "warn"]

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_ASCII = str.maketrans({"═": "=", "─": "-", "–": "-", "−": "-", "→": "->", "·": "|", "…": "..."})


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


def figure(score: float | None, scale: float = 1) -> str:
    return "n/a" if score is None else f"{score:.{1 if scale == 100 else 2}f}"


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return (
        "under $0.0001" if 0 < dollars < 0.0001 else f"${dollars:.{4 if 0 < dollars < 1 else 2}f}"
    )


def table(rows: Iterable[Sequence[object]], headers: Sequence[str], style: str = "simple") -> str:
    """Aligned columns, in one of tabulate's styles."""
    from tabulate import tabulate

    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    return tabulate(cells, headers, tablefmt=style, disable_numparse=True)


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep what other people's code prints, its child processes too, out of the results."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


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
