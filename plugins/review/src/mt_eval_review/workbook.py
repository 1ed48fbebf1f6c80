"""The workbook that a reviewer gets in place of the page.

Its first row and its first column are hidden. They name each column and say what each row is, so
that `workbook_answers` can read it in any wording, even after rows were added or removed.
"""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation

from mt_eval_harness.errors import InputError
from mt_eval_review.handout import Handout, Screen
from mt_eval_review.store import SCORES
from mt_eval_review.wording import filled

FORMAT = "mt-eval-workbook/1"
MARKS = "not_my_dialect", "private"
_WIDTHS = {FORMAT: 2, "label": 14, "text": 55, "meaning": 18, "fluency": 18, "correction": 45}
_WIDTHS |= dict.fromkeys(MARKS, 16)
COLUMNS = list(_WIDTHS)
CHOICE = "meaning"
"""The column of the answers to the first questions."""

_LONGEST_CELL, _LONGEST_PROMPT = 32_000, 255
_LINE, _TALLEST = 16, 409  # points
_BOLD = Font("Calibri", 11, bold=True)
_YELLOW, _GREY = (PatternFill("solid", fgColor=colour) for colour in ("FFF6C8", "E4E7EB"))
_BOX = Border(*[Side("thin", color="999999")] * 4)


def as_shown(text: str) -> str:
    """What a cell can hold of it."""
    return re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)[:_LONGEST_CELL]


def write(handout: Handout, path: Path) -> None:
    book = openpyxl.Workbook()
    _Sheet(book.active, handout).fill()
    try:
        with path.open("xb") as file:
            book.save(file)
    except FileExistsError:
        raise InputError(f"{path} exists, and may hold answers. Choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


class _Sheet:
    def __init__(self, sheet: Any, handout: Handout) -> None:
        self._sheet, self._handout, self._words = sheet, handout, handout.words
        self._number = 0
        self._lists: dict[str, Any] = {}

    def fill(self) -> None:
        sheet, words, work = self._sheet, self._words, self._handout.work
        sheet.sheet_view.rightToLeft = words["dir"] == "rtl"
        for number, width in enumerate(_WIDTHS.values(), 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.column_dimensions["A"].hidden = True
        self._row(FORMAT, **{name: name for name in COLUMNS[1:]})
        self._heading(text=words["title"])
        owner = f"for {work['review']} {work['reviewer']} {self._handout.made} {work['withdrawn']}"
        self._row(owner, meaning=words["yes"], fluency=words["no"])
        sheet.row_dimensions[1].hidden = sheet.row_dimensions[3].hidden = True
        self._add_list("choice", "$D$3:$E$3", "")
        for question in SCORES:
            self._add_list(question, '"1,2,3,4,5"', self._anchors(question))
        self._opening()
        for place, screen in enumerate(self._handout.screens, 1):
            self._screen(place, screen)
        # Far from the first two questions, or some would say yes to all three.
        self._number += 2
        self._heading(text=words["withdraw"])
        self._row("withdraw", text=words["sheet_withdraw"])
        self._ask(CHOICE, "choice")

    def _opening(self) -> None:
        words = self._words
        values = {"name": self._handout.name, "n": len(self._handout.screens)}
        for key in "greeting", "purpose", "task", "who_sees", "may_stop", "not_consent":
            self._row("note", text=filled(words[key], **values))
        for code in "training", "credit":
            self._row(code, text=words[f"ask_{code}"])
            self._ask(CHOICE, "choice")
        for key in "sheet_help", "wording_note":
            self._row("note", text=words[key])
        self._row("note", **{q: f"{words[q]}\n{self._anchors(q)}" for q in SCORES})

    def _screen(self, place: int, screen: Screen) -> None:
        words, handout = self._words, self._handout
        self._number += 1
        title = filled(words["place"], n=place, total=len(handout.screens))
        self._heading(text=title, **{key: words[key] for key in COLUMNS[3:]})
        self._text(f"source {screen.number}", words["source"], screen.source, handout.source_side)
        for mark in MARKS:
            self._ask(mark, "choice")
        if screen.reference:
            self._text("note", words["reference"], screen.reference, handout.target_side)
        for n, (code, text) in enumerate(screen.outputs, 1):
            label, shown = filled(words["output"], n=n), text or words["empty"]
            self._text(f"output {screen.number} {code}", label, shown, handout.target_side)
            for question in SCORES:
                self._ask(question, question)
            self._ask("correction")
        self._row(f"own {screen.number}", label=words["own"])
        self._ask("text")

    def _anchors(self, question: str) -> str:
        anchors: Sequence[str] = self._words[f"{question}_anchors"]
        return "\n".join(f"{n}: {anchor}" for n, anchor in enumerate(anchors, 1))

    def _add_list(self, name: str, source: str, prompt: str) -> None:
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
        return self._sheet.cell(self._number, COLUMNS.index(column) + 1)

    def _row(self, code: str, **texts: str) -> None:
        self._number += 1
        for column, text in {FORMAT: code, **texts}.items():
            cell = self._cell(column)
            cell.value = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", as_shown(text))
            cell.data_type, cell.quotePrefix = "s", True  # never a formula, even once it is edited
            cell.alignment = Alignment(wrap_text=column != FORMAT, vertical="top")
        # Not every program fits a row to its text, and the rest would be hidden.
        lines = max(_lines(text, _WIDTHS[column]) for column, text in texts.items())
        self._sheet.row_dimensions[self._number].height = min(_TALLEST, _LINE * (lines + 0.5))

    def _heading(self, **texts: str) -> None:
        self._row("note", **texts)
        for column in COLUMNS[1:]:
            self._cell(column).font, self._cell(column).fill = _BOLD, _GREY

    def _text(self, code: str, label: str, text: str, side: Any) -> None:
        self._row(code, label=label, text=text)
        self._cell("text").alignment = _aligned(side)

    def _ask(self, column: str, choices: str | None = None) -> None:
        cell = self._cell(column)
        cell.fill, cell.border = _YELLOW, _BOX
        if choices:
            # Its own `add` looks through all its cells each time, which is slow for thousands.
            self._lists[choices].sqref.ranges.add(CellRange(cell.coordinate))
            cell.alignment = Alignment(horizontal="center", vertical="top")
        else:
            cell.number_format, cell.alignment = "@", _aligned(self._handout.target_side)


def _lines(text: str, width: int) -> int:
    """Enough for it, though the letters of some scripts are twice as wide as others."""
    doubled = re.sub("[\u0900-\u1dff\u2e80-\U0010ffff]", "ww", text)
    return sum(len(textwrap.wrap(line, width - 4)) or 1 for line in doubled.split("\n"))


def _aligned(side: Any) -> Any:
    order, edge = (2, "right") if side["dir"] == "rtl" else (1, "left")
    return Alignment(wrap_text=True, vertical="top", horizontal=edge, readingOrder=order)
