"""Excel workbooks."""

import datetime
import re
import warnings
import zipfile
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from mt_eval_harness import _limits
from mt_eval_harness._messages import some
from mt_eval_harness._reading.grid import from_grid, has_header
from mt_eval_harness._reading.table import Line, Request, Table
from mt_eval_harness.errors import InputError

_MOST_COLUMNS = 256
_WIDEST = 16_384  # the most columns that a spreadsheet can have
# Real sheets give each cell its address, and so pack to well under one XML tag for each byte.
_FEW_TAGS, _TAGS_A_BYTE = 200_000, 10
_PARSED = re.compile(r"worksheets/|sharedStrings|styles|workbook")
_ROW, _CELL = re.compile(rb"<(?:\w+:)?row[\s/>]"), re.compile(rb"<(?:\w+:)?c[\s/>]")


def read_workbook(path: Path, request: Request) -> Table:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            _limits.check_size(
                path, sum(part.file_size for part in archive.infolist()), what="unpacks to"
            )
            for part in archive.infolist():
                _check_cells(path, part, archive)
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: _read_sheet(path, sheet) for sheet in visible}
    except InputError:
        raise
    except Exception as error:  # the library has no exception of its own for a damaged file
        reason = error.strerror if isinstance(error, OSError) else type(error).__name__
        raise InputError(
            f"Cannot read {path} as a workbook ({reason}). Save it as .xlsx, with no password."
        ) from None
    filled = {title: found for title, found in sheets.items() if found[0]}
    if not filled:
        return Table(path, [], [])
    title = _choose(path, {title: lines for title, (lines, _) in filled.items()}, request)
    lines, changed = filled[title]
    notes = [f"{path.name}: read the sheet '{title}' alone; see --sheet."] * (
        len(filled) > 1 and not request.config.sheet
    )
    if changed:
        notes.append(
            f"{path.name}: {some(changed)} hold a date or a truth value, whose text is not stored. "
            "If they are to be scored, format them as text and type them again."
        )
    return from_grid(path, lines, request, notes)


def _check_cells(path: Path, part: zipfile.ZipInfo, archive: zipfile.ZipFile) -> None:
    """Refuse a mass of empty cells unread: openpyxl builds a whole row before it gives any."""
    xml = archive.read(part)
    advice = "Copy the cells that hold text into a new workbook, or save the sheet as CSV."
    starts = (row.start() for row in _ROW.finditer(xml))
    tags = xml.count(b"<") if _PARSED.search(part.filename) else 0
    if tags > max(_FEW_TAGS, _TAGS_A_BYTE * part.compress_size):
        raise InputError(
            f"{path} holds {tags:,} cells, rows or styles with next to nothing in them, which is "
            f"over the limit for a file of its size. {advice}"
        )
    for start, end in pairwise(chain(starts, [len(xml)])):
        if end - start > _WIDEST and any(islice(_CELL.finditer(xml, start, end), _WIDEST, None)):
            raise InputError(f"{path} has a row over the limit of {_WIDEST:,} cells. {advice}")


def _choose(path: Path, sheets: dict[str, list[Line]], request: Request) -> str:
    wanted = request.config.sheet
    if named := [title for title in sheets if title.lower() == (wanted or "").lower()]:
        return named[0]
    with_header = [title for title, lines in sheets.items() if has_header(lines, request)]
    tables = [title for title, lines in sheets.items() if sum(len(c) > 1 for _, c in lines) > 1]
    for candidates in () if wanted and request.is_corpus else (list(sheets), with_header, tables):
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(f"{path} has the sheets {some(list(sheets), 12)}. Name one with --sheet.")


def _read_sheet(path: Path, sheet: Any) -> tuple[list[Line], list[str]]:
    """Its rows that hold anything, and the cells that the spreadsheet may have changed."""
    lines: list[Line] = []
    changed = []
    sheet.reset_dimensions()  # what a file says of its own size is often wrong
    for number, cells in enumerate(sheet.iter_rows(max_col=None), 1):
        _limits.check_count(path, max(len(lines), number - 50_000))
        cells = cells[:_MOST_COLUMNS]
        changed += [
            c.coordinate for c in cells if isinstance(c.value, datetime.date | datetime.time | bool)
        ]
        texts = [_text(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            lines.append((f"row {number}", texts))
    width = max((len(cells) for _, cells in lines), default=0)
    return [(place, cells + [""] * (width - len(cells))) for place, cells in lines], changed


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None or cell.data_type == "e":  # an error such as #N/A is no translation
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(unescape(str(value))).replace("\r\n", "\n").replace("\r", "\n")
