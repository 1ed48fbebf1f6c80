"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from mt_eval_harness import limits
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes
from mt_eval_harness.tables import Grid, unzipped
from mt_eval_harness.text import short_list

_MOST_COLUMNS = 256
_WIDEST = 16_384  # the most columns that a spreadsheet can have
# Real sheets give each cell its address, and so pack to well under one XML tag for each byte.
_FEW_TAGS, _TAGS_A_BYTE = 200_000, 10
_PARSED = re.compile(r"worksheets/|sharedStrings|styles|workbook")
_ROW, _CELL = re.compile(rb"<(?:\w+:)?row[\s/>]"), re.compile(rb"<(?:\w+:)?c[\s/>]")


class Workbook:
    """Excel workbooks. Hidden sheets are left out."""

    suffixes = (".xlsx", ".xlsm")

    def read(self, path: Path, config: RunConfig) -> list[Grid]:
        import openpyxl

        file = io.BytesIO(read_bytes(path, unpack=True))
        try:
            with zipfile.ZipFile(file) as archive:
                for part, xml in unzipped(path, archive):
                    _check_cells(path, part, xml)
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(
                    file, read_only=True, data_only=True, keep_links=False
                )
                return [_grid(path, s) for s in book.worksheets if s.sheet_state == "visible"]
        except InputError:
            raise
        except Exception as error:  # the library has no exception of its own for a damaged file
            reason = type(error).__name__
            raise InputError(
                f"Cannot read {path} as a workbook ({reason}). Save it as .xlsx, with no password."
            ) from None


def _check_cells(path: Path, part: zipfile.ZipInfo, xml: bytes) -> None:
    """Refuse a mass of empty cells unread: openpyxl builds a whole row before it gives any."""
    advice = "Copy the cells that hold text into a new workbook, or save the sheet as CSV."
    starts = (row.start() for row in _ROW.finditer(xml))
    tags = xml.count(b"<") if _PARSED.search(part.filename) else 0
    if tags > max(_FEW_TAGS, _TAGS_A_BYTE * part.compress_size):
        raise InputError(
            f"{path} holds {tags:,} cells, rows or styles with next to nothing in them, which is "
            f"over the limit for a file of its size. {advice}"
        )
    limits.check_parts(path, tags and tags - xml.count(b"</"), "tags")
    for start, end in pairwise(chain(starts, [len(xml)])):
        if end - start > _WIDEST and any(islice(_CELL.finditer(xml, start, end), _WIDEST, None)):
            raise InputError(f"{path} has a row over the limit of {_WIDEST:,} cells. {advice}")


def _grid(path: Path, sheet: Any) -> Grid:
    """The rows that hold anything, all of one width."""
    lines: list[tuple[str, list[str]]] = []
    changed, filled = [], 0
    sheet.reset_dimensions()  # what a file says of its own size is often wrong
    for number, cells in enumerate(sheet.iter_rows(max_col=None), 1):
        limits.check_count(path, max(len(lines), number - 50_000))
        cells = cells[:_MOST_COLUMNS]
        changed += [
            c.coordinate for c in cells if isinstance(c.value, datetime.date | datetime.time | bool)
        ]
        texts = [_text(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        limits.check_parts(path, filled := filled + len(texts), "cells")
        if texts:
            lines.append((f"row {number}", texts))
    width = max((len(cells) for _, cells in lines), default=0)
    limits.check_parts(path, width * len(lines), "cells")
    note = (
        f"{path.name}: {short_list(changed)} hold a date or a truth value, whose text is not "
        "stored. If they are to be scored, format them as text and type them again."
    )
    padded = [(place, cells + [""] * (width - len(cells))) for place, cells in lines]
    return Grid(sheet.title, padded, [note] if changed else [])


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
