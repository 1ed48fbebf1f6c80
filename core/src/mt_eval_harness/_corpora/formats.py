"""The one way in for corpora, training text, dictionaries and outputs: a file's reader."""

from collections.abc import Sequence
from pathlib import Path

import attrs

from mt_eval_harness import limits
from mt_eval_harness._base.messages import describe
from mt_eval_harness._corpora.delimited import read_delimited
from mt_eval_harness._corpora.header import from_grid, has_header
from mt_eval_harness._corpora.records import read_records
from mt_eval_harness._corpora.table import Grid, ReadOptions, Table
from mt_eval_harness._plugins.registry import Component, Registry
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import short_list

_JSON = (".json", ".jsonl", ".ndjson")
_OWN = (*_JSON, ".tsv", ".tab", ".csv")
# These are never taken for delimited text, so no file's entries depend on what is installed.
_NEED_PLUGIN = (".xlsx", ".xlsm", ".po", ".pot", ".tmx", ".xlf", ".xliff", ".sdlxliff", ".xml")
_UNREAD = (".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".pdf", ".zip", ".gz", ".xz", ".mo")
_START = 64 * 1024


def is_table(path: Path, registry: Registry) -> bool:
    """Whether it is anything but plain lines."""
    is_known = path.suffix.lower() in (*_OWN, *_NEED_PLUGIN, *_UNREAD)
    return is_known or _format_of(path, registry, []) is not None


def read_table(path: Path, options: ReadOptions, registry: Registry) -> Table:
    """A file that no format takes is read as delimited text."""
    notes: list[str] = []
    suffix = path.suffix.lower()
    if format_ := _format_of(path, registry, notes):
        table = _read_with(format_, path, options)
    elif suffix in _NEED_PLUGIN:
        raise InputError(
            f"{path}: {suffix} files need a plugin. {registry.how_to_get('formats')} Or save the "
            "file as CSV."
        )
    elif suffix in _UNREAD:
        raise InputError(
            f"{path}: this format is not read. Unpack it, or save it as xlsx, CSV or PO."
        )
    else:
        table = read_records(path, options) if suffix in _JSON else read_delimited(path, options)
    table.notes.extend(notes)
    limits.check_count(path, len(table.rows))
    if not table.rows:
        raise InputError(f"{path} holds no entries. Check that it is the right file.")
    marks = [name for name in table.columns if name.lower() == "sharing"]
    if any(row.cells.get(name) == "local-only" for name in marks for row in table.rows):
        return attrs.evolve(table, about={**table.about, "sharing": "local-only"})
    return table


def _format_of(path: Path, registry: Registry, notes: list[str]) -> Component | None:
    """A claim by content goes before one by suffix, and alone takes a file from core's readers."""
    suffix = path.suffix.lower()
    offered = [
        format_
        for format_ in registry.all("formats")
        if suffix in format_.factory.suffixes or not format_.factory.suffixes
    ]
    takers = [f for f in offered if hasattr(f.factory, "claims") and _claims(f, path, notes)]
    if not takers and suffix not in _OWN:
        takers = [f for f in offered if f.factory.suffixes and not hasattr(f.factory, "claims")]
    if len(takers) > 1:
        names = " and ".join(f"{format_.name} ({format_.distribution})" for format_ in takers)
        raise InputError(f"{path} is claimed by the formats {names}. Uninstall all but one.")
    return takers[0] if takers else None


def _claims(format_: Component, path: Path, notes: list[str]) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    try:
        with path.open("rb") as file:
            return bool(format_.factory.claims(path, file.read(_START)))
    except Exception as error:
        notes.append(f"The format {format_.name} could not check {path.name}: {describe(error)}")
        return False


def _read_with(format_: Component, path: Path, options: ReadOptions) -> Table:
    try:
        found = format_.factory.read(path, options.config)
        return found if isinstance(found, Table) else _from_sheets(path, found, options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path}: the format {format_.name} could not read it: {describe(error)}. Check the "
            "file, or save it as CSV."
        ) from error


def _from_sheets(path: Path, sheets: Sequence[Grid], options: ReadOptions) -> Table:
    filled = [sheet for sheet in sheets if sheet.lines]
    if not filled:
        return Table(path, [], [])
    sheet = _choose(path, filled, options)
    notes = list(sheet.notes)
    if len(filled) > 1 and not options.config.sheet:
        notes.insert(0, f"{path.name}: read the sheet '{sheet.name}' alone; see --sheet.")
    return from_grid(path, sheet.lines, options, notes)


def _choose(path: Path, sheets: list[Grid], options: ReadOptions) -> Grid:
    wanted = options.config.sheet
    for sheet in sheets:
        if wanted and sheet.name.lower() == wanted.lower():
            return sheet
    if not (wanted and options.is_corpus):
        with_header = [sheet for sheet in sheets if has_header(sheet.lines, options)]
        tables = [s for s in sheets if sum(len(cells) > 1 for _, cells in s.lines) > 1]
        for candidates in (sheets, with_header, tables):
            if len(candidates) == 1:
                return candidates[0]
    names = short_list([sheet.name for sheet in sheets], 12)
    raise InputError(f"{path} has the sheets {names}. Name one with --sheet.")
