"""JSON and JSONL files."""

from pathlib import Path
from typing import Any

from mt_eval_harness._reading.table import Row, Table
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import parse_json, read_json, read_lines


def read_json_table(path: Path) -> Table:
    """A bare list of objects, or `entries` under a header."""
    document, about = read_json(path), {}
    if isinstance(document, dict):
        about = {key: value for key, value in document.items() if key != "entries"}
        document = document.get("entries")
    if not isinstance(document, list):
        raise InputError(f'{path}: expected a list of entries, or an object with "entries".')
    rows = [_row(path, f"entry {number}", item) for number, item in enumerate(document, 1)]
    return Table(path, rows, about)


def read_jsonl_table(path: Path) -> Table:
    rows = [
        _row(path, f"line {number}", parse_json(line, path, number))
        for number, line in enumerate(read_lines(path), 1)
        if line.strip()
    ]
    return Table(path, rows)


def _row(path: Path, place: str, item: Any) -> Row:
    if not isinstance(item, dict):
        raise InputError(
            f'{path}, {place}: expected an object such as {{"source": "…", "reference": "…"}}.'
        )
    return Row(place, item)
