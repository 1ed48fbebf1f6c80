"""Outputs as a team sends them, with no log."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import attrs

from mt_eval_harness.corpus import Corpus, Entry, read_outputs
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json
from mt_eval_harness.text import counted


def is_log(file: Path) -> bool:
    """A damaged .json file counts as one, so that its fault is reported."""
    try:
        return isinstance(read_json(file), dict)
    except InputError:
        return file.suffix.lower() == ".json"


def outputs_in(
    file: Path, corpus: Corpus, encoding: str | None, warn: Callable[[str], None]
) -> list[str | None]:
    """The file may follow the board's copy, or the organisers' files with their empty rows."""
    try:
        return read_outputs(file, corpus, warn, encoding=encoding)
    except InputError:
        if rows := _with_empty_rows(corpus):
            with contextlib.suppress(InputError):
                outputs = read_outputs(file, rows, warn, encoding=encoding)
                extra = counted(len(rows.entries) - len(corpus.entries), "line")
                warn(f"Skipped {extra} of {file.name}, for empty rows that the board leaves out.")
                return [outputs[int(entry.id)] for entry in corpus.entries]
        raise


def _with_empty_rows(corpus: Corpus) -> Corpus | None:
    """Only where the ids are the numbers of rows, and a few are missing."""
    by_row = {entry.id: entry for entry in corpus.entries if isinstance(entry.id, int)}
    size = max(map(int, by_row), default=0) + 1
    is_numbered = len(by_row) == len(corpus.entries) and min(map(int, by_row)) == 0
    if not (is_numbered and len(by_row) < size <= 2 * len(by_row)):
        return None
    return attrs.evolve(corpus, entries=tuple(by_row.get(n, Entry(n, "", ())) for n in range(size)))
