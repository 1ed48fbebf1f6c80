"""Printing, for commands. Results go to stdout, and everything else to stderr."""

import contextlib
import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from mt_eval_harness._flags import Command, setting_options
from mt_eval_harness.errors import StopRun

__all__ = [
    "allow_local_only",
    "corpus_options",
    "echo",
    "echo_json",
    "figure",
    "money",
    "setting_options",
    "stdout_to_stderr",
    "table",
    "warn",
    "wrapped",
]


_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_ASCII = str.maketrans({"═": "=", "─": "-", "–": "-", "−": "-", "→": "->", "·": "|", "…": "..."})


def allow_local_only(command: Command) -> Command:
    """Give a click command the flag with which the user lets local-only text out."""
    return click.option(
        "--allow-local-only",
        is_flag=True,
        help="Let local-only text go there. Give this only if its owners agree.",
    )(command)


def corpus_options(command: Command) -> Command:
    """Give a click command the flags that say how to read a corpus, under RunConfig's names."""
    files = "source_file", "reference_files", "source_field", "target_field"
    layout = "header", "delimiter", "sheet", "encoding"
    return setting_options(*files, *layout, "source_locale", "target_locale", "gloss_language")(
        command
    )


def echo(text: str = "", *, err: bool = False) -> None:
    """Print text that may hold users' words: they cannot steer the terminal or crash it."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = harmless(text)
    if not encoding.lower().startswith("utf"):
        text = text.translate(_ASCII)
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    if err:
        click.echo(text, err=True)
    else:
        print_result(text)


def harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def echo_json(value: object) -> None:
    """One line of ASCII, which any console and any reader takes."""
    print_result(json.dumps(value, allow_nan=False))


def print_result(line: str | bytes) -> None:
    try:
        click.echo(line)
    except OSError as error:
        stop = abandon_stdout(error)
        if isinstance(error, BrokenPipeError):  # the reader has what it wants; click ends quietly
            raise
        raise stop from None


def abandon_stdout(error: OSError) -> StopRun:
    """What is still waiting to be written is dropped, or Python would fail on it again at exit."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    return StopRun(
        f"Cannot write the output: {error.strerror}. It is incomplete. Make room, or send it to "
        "another place."
    )


def warn(message: str) -> None:
    text = f"Warning: {message}"
    if sys.stderr.isatty():  # further lines, such as a command to copy, stay whole
        first, line_end, rest = text.partition("\n")
        text = wrapped(first, "", "  ") + line_end + rest
    echo(text, err=True)


def figure(score: float | None, scale: float = 1) -> str:
    return "n/a" if score is None else f"{score:.{1 if scale == 100 else 2}f}"


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return (
        "under $0.0001" if 0 < dollars < 0.0001 else f"${dollars:.{4 if 0 < dollars < 1 else 2}f}"
    )


def table(
    rows: Iterable[Sequence[object]], headers: Sequence[str], style: str = "simple", **layout: Any
) -> str:
    """Aligned columns. `style` and `layout` are tabulate's."""
    from tabulate import tabulate

    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    text = tabulate(cells, headers, tablefmt=style, disable_numparse=True, **layout)
    if style.startswith("latex"):
        # LaTeX takes a [ or * at the start of a row for an argument of the line break before it.
        return re.sub(r"(?m)^( *)(?=[\[*])", r"\1{}", text)
    return text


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
