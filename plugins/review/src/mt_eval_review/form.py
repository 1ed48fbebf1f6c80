"""A workbook that a person fills in. Its first row and column are hidden, and say what is where."""

import io
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation

from mt_eval_harness.memory import as_workbook_text, as_xml_text

_LONGEST_CELL, _LONGEST_PROMPT = 32_000, 255
_LINE, _TALLEST = 16, 409  # points
_BOLD = Font("Calibri", 11, bold=True)
_YELLOW, _GREY = (PatternFill("solid", fgColor=colour) for colour in ("FFF6C8", "E4E7EB"))
_BOX = Border(*[Side("thin", color="999999")] * 4)


def as_shown(text: str) -> str:
    """What a cell can hold of it."""
    return as_xml_text(text)[:_LONGEST_CELL]


class Form:
    """`widths` are by column, and the first column's name is the format's.

    `owner` says whose it is. The two columns `answers` hold the words for yes and no beside that.
    """

    def __init__(
        self,
        widths: Mapping[str, int],
        words: Mapping[str, Any],
        owner: str,
        answers: tuple[str, str],
        title_in: str,
    ) -> None:
        self._book, self._widths, self._columns = openpyxl.Workbook(), widths, list(widths)
        self._sheet = sheet = self._book.active
        self._number = 0
        self._lists: dict[str, Any] = {}
        sheet.sheet_view.rightToLeft = words["dir"] == "rtl"
        for number, width in enumerate(widths.values(), 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.column_dimensions["A"].hidden = True
        self.row(self._columns[0], **{name: name for name in self._columns[1:]})
        self.heading(**{title_in: words["title"]})
        self.row(owner, **dict(zip(answers, (words["yes"], words["no"]), strict=True)))
        sheet.row_dimensions[1].hidden = sheet.row_dimensions[3].hidden = True
        yes, no = (self._cell(column).column_letter for column in answers)
        self.add_list("choice", f"${yes}$3:${no}$3", "")

    def content(self) -> bytes:
        data = io.BytesIO()
        self._book.save(data)
        return data.getvalue()

    def add_list(self, name: str, source: str, prompt: str) -> None:
        self._lists[name] = DataValidation(
            type="list",
            formula1=source,
            allow_blank=True,
            showErrorMessage=True,
            showInputMessage=bool(prompt),
            prompt=as_shown(prompt)[:_LONGEST_PROMPT],
        )
        self._sheet.add_data_validation(self._lists[name])

    def _cell(self, column: str) -> Any:
        return self._sheet.cell(self._number, self._columns.index(column) + 1)

    def gap(self, rows: int = 1) -> None:
        self._number += rows

    def row(self, code: str, /, **texts: str) -> None:
        self._number += 1
        for column, text in {self._columns[0]: code, **texts}.items():
            cell = self._cell(column)
            cell.value = as_workbook_text(as_shown(text))
            cell.data_type, cell.quotePrefix = "s", True  # never a formula, even once it is edited
            cell.alignment = Alignment(wrap_text=column != self._columns[0], vertical="top")
        # Not every program fits a row to its text, and the rest would be hidden.
        lines = max(_lines(text, self._widths[column]) for column, text in texts.items())
        self._sheet.row_dimensions[self._number].height = min(_TALLEST, _LINE * (lines + 0.5))

    def note(self, column: str, text: str) -> None:
        """Across that column and the next, so that it takes few lines."""
        self.row("note", **{column: text})
        first, number = self._cell(column).column, self._number
        self._sheet.merge_cells(None, number, first, number, first + 1)
        width = sum(list(self._widths.values())[first - 1 : first + 1])
        self._sheet.row_dimensions[number].height = _LINE * (_lines(text, width) + 0.3)

    def heading(self, **texts: str) -> None:
        self.row("note", **texts)
        self.shade()
        for column in self._columns[1:]:
            self._cell(column).font = _BOLD

    def shade(self) -> None:
        for column in self._columns[1:]:
            self._cell(column).fill = _GREY

    def align(self, column: str, side: Mapping[str, str]) -> None:
        """As that language is written."""
        order, edge = (2, "right") if side["dir"] == "rtl" else (1, "left")
        self._cell(column).alignment = Alignment(
            wrap_text=True, vertical="top", horizontal=edge, readingOrder=order
        )

    def ask_choice(self, column: str, choices: str = "choice") -> None:
        cell = self._cell(column)
        cell.fill, cell.border = _YELLOW, _BOX
        # Its own `add` looks through all its cells each time, which is slow for thousands.
        self._lists[choices].sqref.ranges.add(CellRange(cell.coordinate))
        cell.alignment = Alignment(horizontal="center", vertical="top")

    def ask_text(self, column: str, side: Mapping[str, str]) -> None:
        cell = self._cell(column)
        cell.fill, cell.border, cell.number_format = _YELLOW, _BOX, "@"
        self.align(column, side)


def _lines(text: str, width: int) -> int:
    """Enough for it, though the letters of some scripts are twice as wide as others."""
    doubled = re.sub("[\u0900-\u1dff\u2e80-\U0010ffff]", "ww", text)
    return sum(len(textwrap.wrap(line, width - 4)) or 1 for line in doubled.split("\n"))
