"""Which sheet of a workbook is its table."""

from collections.abc import Sequence
from pathlib import Path

from mt_eval_harness._corpora.header import from_grid, has_header
from mt_eval_harness._corpora.table import Grid, ReadOptions, Table
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import short_list


def from_sheets(path: Path, sheets: Sequence[Grid], options: ReadOptions) -> Table:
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
