"""Dictionaries, from the source language to the target."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mt_eval_harness import _typed
from mt_eval_harness._reading.corpora import read_table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_lines
from mt_eval_harness.text import nfc

_SOURCE = ("source", "term", "headword", "src")
_TARGET = ("target", "targets", "translation", "translations", "reference", "tgt")


def read_dictionary(path: Path, config: RunConfig) -> tuple[Term, ...]:
    """Rows with one source are its senses, and so are the parts of a target between ; or |."""
    senses: dict[str, dict[str, None]] = {}
    required = set()
    for place, source, target, flag in _rows(path):
        listed = target if isinstance(target, list) else [target]
        if not all(isinstance(text, str) for text in (source, *listed)):
            raise InputError(f"{path}, {place}: a term and its translations must be text.")
        parts = [_clean(part) for text in listed for part in re.split("[;|]", text)]
        if (source := _clean(source)) and any(parts):
            senses.setdefault(source, {}).update(dict.fromkeys(filter(None, parts)))
            if flag and _typed.convert(flag, bool, f"{path}, {place}: required"):
                required.add(source)
    if not senses:
        raise InputError(f"{path} holds no terms. Give a source and a target on each row.")
    return tuple(Term(source, tuple(found), source in required) for source, found in senses.items())


def _clean(text: str) -> str:
    return " ".join(nfc(text).split())


def _rows(path: Path) -> Iterator[tuple[str, Any, Any, Any]]:
    source: Any
    target: Any
    if path.suffix.lower() == ".json" and isinstance(document := read_json(path), dict):
        mapping = document.get("dictionary", None if "entries" in document else document)
        if isinstance(mapping, dict):
            yield from ((f"'{key}'", key, value, None) for key, value in mapping.items())
            return
    if path.suffix.lower() in (".tsv", ".csv"):
        is_csv = path.suffix.lower() == ".csv"
        lines = (
            list(filter(None, csv.reader(read_lines(path))))
            if is_csv
            else [line.split("\t") for line in read_lines(path)]
        )
        if lines and any(cell.strip().lower() in _SOURCE for cell in lines[0]):
            for n, line in enumerate(lines[1:], 2):
                row = dict(zip((name.strip().lower() for name in lines[0]), line, strict=False))
                source, target = (
                    next((row[k] for k in names if k in row), "") for names in (_SOURCE, _TARGET)
                )
                yield f"line {n}", source, target, row.get("required")
            return
        else:
            yield from (
                (f"line {n}", cells[0], "".join(cells[1:2]), None)
                for n, cells in enumerate(lines, 1)
            )
            return
    for record in read_table(path, {*_SOURCE, *_TARGET}, None).rows:
        cells = {key.lower(): value for key, value in record.cells.items()}
        source, target = (
            next((cells[n] for n in names if n in cells), None) for names in (_SOURCE, _TARGET)
        )
        yield record.place, source, target, cells.get("required")
