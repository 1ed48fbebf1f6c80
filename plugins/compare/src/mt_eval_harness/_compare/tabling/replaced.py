"""Which logs a suite has replaced. The logs stay as they are, and a note in their folder says."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import attrs

from mt_eval_harness._log.model import Head
from mt_eval_harness._tables.log_heads import read_head
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, structure, write_text

FORMAT, FILE = "mt-eval-suite-logs/1", ".suite-logs"
Labels = tuple[str, str | None]


@attrs.frozen
class _Cell:
    system: str
    corpus: str | None
    run_id: str | None
    at: str


def _read(folder: Path) -> dict[Labels, _Cell]:
    if not (path := folder / FILE).exists():
        return {}
    stored, advice = read_json(path), "Delete it, and run the suite again."
    if not (isinstance(stored, dict) and stored.get("format") == FORMAT):
        raise InputError(f"{path} is not in the format {FORMAT}. {advice}")
    cells = structure(stored.get("cells"), list[_Cell], path, advice)
    return {(cell.system, cell.corpus): cell for cell in cells}


def mark_current(
    folder: Path, logs: Mapping[tuple[str, str], str | None], reused: Iterable[str] = ()
) -> None:
    """Note in a folder which log now stands for each system and corpus, so that `table` goes by it.

    `reused` are earlier logs whose outputs those may have taken over, under a new name.
    """
    cells, now = _read(folder), datetime.now(UTC).isoformat(timespec="seconds")
    for head in filter(None, (read_head(Path(path)) for path in reused)):
        if head.labels in cells:  # unless it is among the logs, its system was renamed
            cells[head.labels] = _Cell(*head.labels, None, now)
    for labels, path in logs.items():
        own = read_head(Path(path)) if path else None
        cells[labels] = _Cell(*labels, own.run_id if own else None, now)
    stored = {"format": FORMAT, "cells": list(map(attrs.asdict, cells.values()))}
    write_text(folder / FILE, json.dumps(stored, indent=1) + "\n")


def current(heads: Sequence[Head]) -> list[Head]:
    """A replaced log is still used if it is given without the one that replaced it."""
    read, given = cache(_read), {None, *(head.run_id for head in heads)}

    def is_replaced(head: Head) -> bool:
        cell = read(Path(head.name).parent).get(head.labels)
        if cell is None or cell.run_id == head.run_id:
            return False
        return cell.run_id in given and head.created <= cell.at

    return [head for head in heads if not is_replaced(head)] or list(heads)
