"""JSON and JSONL files."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import attrs

from mt_eval_harness import limits
from mt_eval_harness._tables.table import ReadOptions, Row, Table
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import parse_json, suffix_of

_LISTS = ("entries", "data", "items", "rows", "records")


def read_records(path: Path, text: str, options: ReadOptions) -> Table:
    """A list of entries, bare, under a header or one a line; or an object of key to text."""
    limits.check_values(path, text)
    text = text.replace("\r", " ")  # a stray one ends no line
    if _is_one_a_line(path, text):
        limits.check_count(path, text.count("\n"))
        lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        return _table(path, [(f"line {n}", parse_json(line, path, n)) for n, line in lines], {})
    document, about = parse_json(text, path), {}
    if isinstance(document, dict):
        key = _key_of_entries(document)
        if key is None and not options.is_corpus:
            return _mapping(path, document)
        about = {name.lower(): value for name, value in document.items() if name != key}
        document = document.get(key)
    if not isinstance(document, list):
        raise InputError(f'{path}: expected a list of entries, or an object with "entries".')
    limits.check_count(path, len(document))
    return _table(path, [(f"entry {n}", item) for n, item in enumerate(document, 1)], about)


def with_nested(table: Table, fields: Sequence[str]) -> Table:
    """With a column for each field such as `refs.A.text`, in place of the record that holds it."""
    paths = {name: name.split(".") for name in fields if name not in table.columns}
    paths = {name: keys for name, keys in paths.items() if keys[1:] and keys[0] in table.columns}
    holders = {keys[0] for keys in paths.values()}

    def flat(cells: Mapping[str, Any]) -> dict[str, Any]:
        found = {name: value for name, value in cells.items() if name not in holders}
        for name, keys in paths.items():
            value: Any = cells
            for key in keys:
                value = value.get(key) if isinstance(value, Mapping) else None
            found[name] = value
        return found

    columns = [*(name for name in table.columns if name not in holders), *paths]
    rows = [Row(place, flat(cells)) for place, cells in table.rows] if paths else table.rows
    return attrs.evolve(table, columns=columns, rows=rows)


def _key_of_entries(document: dict[str, Any]) -> str | None:
    """A list of bare texts may be a word's translations."""
    for name in _LISTS:
        for key, value in document.items():
            is_list = key.lower() == name and isinstance(value, list)
            if is_list and not (value and all(isinstance(item, str) for item in value)):
                return key
    return None


def _is_one_a_line(path: Path, text: str) -> bool:
    """By the content, since either kind is often saved under the other's name."""
    first, _, rest = text.strip().partition("\n")
    is_jsonl = suffix_of(path) != ".json"
    if not rest:
        return is_jsonl and not first.startswith("[")
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return is_jsonl and first.strip() not in ("[", "{")
    return True


def _mapping(path: Path, document: dict[str, Any]) -> Table:
    pairs = document.get("dictionary")
    if not isinstance(pairs, dict):
        pairs = {k: v for k, v in document.items() if k != "sharing" or v not in get_args(Sharing)}
    return _table(
        path, [(f"key '{key:.40}'", [key, value]) for key, value in pairs.items()], document
    )


def _table(path: Path, items: list[tuple[str, Any]], about: dict[str, Any]) -> Table:
    rows = [Row(place, _cells(item)) for place, item in items]
    named = any(isinstance(item, dict) for _, item in items)
    strays = [place for place, item in items if not isinstance(item, dict)]
    if named and strays:
        raise InputError(
            f'{path}, {strays[0]}: expected an object such as {{"source": "…", "reference": "…"}}.'
        )
    columns = list(dict.fromkeys(key for row in rows for key in row.cells))
    return Table(path, columns, rows, about, named=named)


def _cells(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {
            str(n): cell for n, cell in enumerate(item if isinstance(item, list) else [item], 1)
        }
    if isinstance(inner := item.get("translation"), dict):  # as Hugging Face stores parallel text
        return {key: value for key, value in item.items() if key != "translation"} | inner
    return item
