"""Outputs as a team sends them, with no log."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.corpus import Corpus, Entry, read_outputs
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json
from mt_eval_harness.text import counted

_MOST_EMPTY = 50_000  # rows: a Bible with one verse a line may be nearly all empty


def is_log(file: Path) -> bool:
    """A damaged .json file counts as one, so that its fault is reported."""
    try:
        return isinstance(read_json(file), dict)
    except InputError:
        return file.suffix.lower() == ".json"


def outputs_in(
    file: Path, corpus: Corpus, warn: Callable[[str], None], **settings: Any
) -> list[str | None]:
    """The file may follow the board's copy, or the organisers' files with their empty rows.

    Blank lines at its end may make it fit both, and then its lines for those rows decide.
    """
    rows, notes, by_rows = _with_empty_rows(corpus), list[str](), None
    with contextlib.suppress(InputError):
        by_rows = read_outputs(file, rows, notes.append, **settings) if rows else None
    if by_rows is None:
        return read_outputs(file, corpus, warn, **settings)
    ids = [int(entry.id) for entry in corpus.entries]
    outputs, skipped = [by_rows[n] for n in ids], sorted(set(range(len(by_rows))) - set(ids))
    has_text = any((by_rows[n] or "").strip() for n in skipped)
    if has_text and skipped == [0]:  # the ids are only counted from 1
        return read_outputs(file, corpus, warn, **settings)
    try:
        as_copy = read_outputs(file, corpus, notes.append, **settings)
    except InputError:
        as_copy = None
    if has_text and as_copy not in (None, outputs):
        raise InputError(
            f"{file} ends in blank lines, so it is unclear whether it has lines for the empty rows "
            "that the board leaves out. Give one line for each entry of the board's copy, and no "
            "more; or a table with ids."
        )
    for note in dict.fromkeys(notes):
        warn(note)
    if as_copy != outputs:
        lines = counted(len(skipped), "line")
        warn(f"Skipped {lines} of {file.name}, for empty rows that the board leaves out.")
    return outputs


def _with_empty_rows(corpus: Corpus) -> Corpus | None:
    """Only where the ids may be the numbers of rows, and some are missing."""
    by_row = {entry.id: entry for entry in corpus.entries if isinstance(entry.id, int)}
    if len(by_row) < len(corpus.entries) or list(by_row) != sorted(by_row) or min(by_row) < 0:
        return None
    size = max(by_row) + 1
    if not len(by_row) < size <= len(by_row) + _MOST_EMPTY:
        return None
    return attrs.evolve(corpus, entries=tuple(by_row.get(n, Entry(n, "", ())) for n in range(size)))
