"""The one way in for corpora, training text, dictionaries and outputs: a file's reader."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from mt_eval_harness import limits
from mt_eval_harness._plugins.registry import Component, kept_registry
from mt_eval_harness._tables.delimited import read_delimited
from mt_eval_harness._tables.header import from_sheets
from mt_eval_harness._tables.kinds import Kind, text_kind
from mt_eval_harness._tables.records import read_records
from mt_eval_harness._tables.table import Grid, ReadOptions, Table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, describe
from mt_eval_harness.files import read_start, read_text, suffix_of

_JSON = (".json", ".jsonl", ".ndjson")
_OWN = (*_JSON, ".tsv", ".tab", ".csv")
_UNREAD = (".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".mo")
_START = 64 * 1024


class NoEntries(InputError):
    """A table has no row, or only its header."""


def is_table(path: Path) -> bool:
    """Whether its name or a format says that it is anything but plain lines."""
    is_known = suffix_of(path) in (*_OWN, *_UNREAD)
    return is_known or _format_of(path, []) is not None


def is_claimed(path: Path) -> bool:
    """Whether a format takes it by its content."""
    format_ = _format_of(path, [])
    return format_ is not None and hasattr(format_.factory, "claims")


def read_table(path: Path, options: ReadOptions) -> Table:
    """A file that no format takes is read as delimited text."""
    notes: list[str] = []
    config, suffix = options.format_config(path), suffix_of(path)
    format_ = _format_of(path, notes)
    if name := options.choices.of("format", lambda: format_ and format_.name):
        format_ = kept_registry().get("formats", name)
        table = _read_with(format_, path, options)
    elif suffix in _UNREAD:
        raise InputError(
            f"{path}: {suffix} files are not read. Open it, and save it as xlsx or CSV."
        )
    else:
        text = read_text(path, config.encoding)
        if suffix not in _JSON and (kind := text_kind(text)):
            raise refusal(path, kind)
        table = (read_records if suffix in _JSON else read_delimited)(path, text, options)
    table.notes.extend(notes)
    limits.check_count(path, len(table.rows))
    limits.check_parts(path, len(table.columns), "columns", limits.COLUMNS)
    limits.check_parts(path, len(table.rows) * len(table.columns), "cells")
    if not table.rows:
        advice = " ".join(table.notes) or "Check that it is the right file."
        raise NoEntries(f"{path} holds no entries. {advice}")
    marks = [name for name in table.columns if name.lower() == "sharing"]
    is_local = any(row.cells.get(name) == "local-only" for name in marks for row in table.rows)
    table = recognised(table, config)
    return (
        attrs.evolve(table, about={**table.about, "sharing": "local-only"}) if is_local else table
    )


def sheets_in(path: Path, config: RunConfig) -> Sequence[Grid]:
    """All that a workbook or the like has."""
    if format_ := _format_of(path, []):
        with reading_with(format_, path):
            found = format_.factory.read(path, config)
            return () if isinstance(found, Table) else list(found)
    return ()


def refusal(path: Path, kind: Kind) -> InputError:
    if kind.way_out:
        return InputError(f"{path} is {kind.name}, which cannot be read here. {kind.way_out}")
    return InputError(
        f"{path} looks like {kind.name}, but no format took it. Give it as a file, not through a "
        "pipe, and under its usual suffix, such as .po. If you did, export it again."
    )


def recognised(table: Table, config: RunConfig) -> Table:
    """As the formats that know a table by its columns or cells rewrite it."""
    for format_ in (f for f in kept_registry().all("formats") if hasattr(f.factory, "recognise")):
        with reading_with(format_, table.path):
            table = format_.factory.recognise(table, config)
    return table


def _format_of(path: Path, notes: list[str]) -> Component | None:
    """A claim by content goes before one by suffix, and alone takes a JSON, TSV or CSV file."""
    suffix = suffix_of(path)
    readers = [
        format_ for format_ in kept_registry().all("formats") if hasattr(format_.factory, "read")
    ]
    offered = [f for f in readers if suffix in f.factory.suffixes or not f.factory.suffixes]
    start = read_start(path, _START)
    claimants = [f for f in offered if hasattr(f.factory, "claims")]
    takers = [f for f in claimants if start and _claims(f, path, start, notes)]
    if not takers and suffix not in _OWN:
        takers = [f for f in offered if f.factory.suffixes and f not in claimants]
    return only_one(takers, path)


def only_one(takers: Sequence[Component], path: Path) -> Component | None:
    if len(takers) > 1:
        names = " and ".join(f"{format_.name} ({format_.distribution})" for format_ in takers)
        raise InputError(f"{path} is claimed by the formats {names}. Uninstall all but one.")
    return takers[0] if takers else None


def _claims(format_: Component, path: Path, start: bytes, notes: list[str]) -> bool:
    try:
        return bool(format_.factory.claims(path, start))
    except Exception as error:
        notes.append(f"The format {format_.name} could not check {path.name}: {describe(error)}")
        return False


def _read_with(format_: Component, path: Path, options: ReadOptions) -> Table:
    with reading_with(format_, path):
        found = format_.factory.read(path, options.format_config(path))
        return found if isinstance(found, Table) else from_sheets(path, found, options)


@contextmanager
def reading_with(format_: Component, path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path}: the format {format_.name} could not read it: {describe(error)}. Check the "
            "file, or export it again."
        ) from error
