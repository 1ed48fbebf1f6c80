"""The memory's file: a table that a person may edit, and the terms beside it."""

import csv
import io
import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import attrs

from mt_eval_harness._corpora.load import bars_training
from mt_eval_harness._tables.any_table import read_table
from mt_eval_harness._tables.formats import NoEntries
from mt_eval_harness._terms import sidecar_of, terms_of
from mt_eval_harness._translate.strings.styling import Styled
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, write_bytes, write_text
from mt_eval_harness.language import language_code
from mt_eval_harness.text import one_apostrophe, pattern, tidy, visible

FORMAT = "mt-eval-memory/1"
SUFFIXES = ".csv", ".tsv", ".xlsx"
COLUMNS = ["source", "reference", "approved_by", "approved_on", "not_for_training", "may_credit"]
COLUMNS += ["styled_words", "learnt_from"]
_ARROW = " → "


def source_key(text: str) -> str:
    """The same whatever the spacing, the Unicode form and the shape of quotation marks."""
    text = re.sub("[“”„«»]", '"', one_apostrophe(tidy(visible(text)))).replace("…", "...")
    return pattern(r" (?=\p{P})|(?<=\p{P}) (?!\d)").sub("", text)


def as_xml_text(text: str) -> str:
    return re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def as_workbook_text(text: str) -> str:
    """A workbook reads _x0041_ as the code of a letter."""
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", as_xml_text(text))


def as_cell(styled: Styled) -> str:
    return " | ".join(map(_ARROW.join, styled))


@attrs.define
class Row:
    cells: dict[str, str]
    place: str = "a new row"

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def may_train(self) -> bool:
        return not bars_training(self["not_for_training"])

    @property
    def styled(self) -> Styled:
        parts = (part.partition(_ARROW) for part in self["styled_words"].split(" | "))
        return [(source, target) for source, _, target in parts if target]


@attrs.define
class Memory:
    path: Path
    rows: list[Row] = attrs.Factory(list)
    columns: list[str] = attrs.Factory(list)
    about: dict[str, Any] = attrs.Factory(dict)
    """What stands beside it: its terms, its languages, and when people withdrew."""
    sharing: Sharing | None = None

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> Self:
        """A file that is not there is an empty memory."""
        memory = cls(path, about=_about(path))
        if not path.exists():
            return memory
        try:
            table = read_table(path, COLUMNS, encoding=encoding)
        except NoEntries:
            return attrs.evolve(memory, sharing=terms_of(path, {}, ()).sharing)
        if missing := [name for name in COLUMNS[:2] if name not in table.columns]:
            raise InputError(
                f"{path} has no column '{missing[0]}'. A memory needs a header with source and "
                "reference. To add a table of corrections to one, give it to `mt-eval learn`."
            )
        rows = [Row({k: _text(v) for k, v in cells.items()}, place) for place, cells in table.rows]
        texts = [[row["source"], row["reference"]] for row in rows]
        sharing = terms_of(path, table.about, texts).sharing
        return attrs.evolve(memory, rows=rows, columns=table.columns, sharing=sharing)

    def check_languages(self, languages: Sequence[str | None], what: str) -> None:
        own = [self.about.get(f"{side}_language") for side in ("source", "target")]
        pairs = zip(own, languages, strict=True)
        if any(a and b and language_code(a) != language_code(b) for a, b in pairs):
            raise InputError(
                f"{self.path} is from {own[0] or '?'} to {own[1] or '?'}, and {what} is from "
                f"{languages[0] or '?'} to {languages[1] or '?'}. Give --memory another file."
            )

    def newest(self) -> dict[str, Row]:
        """The row that answers each source, by its `source_key`."""
        found: dict[str, Row] = {}
        for row in self.rows:
            if row["source"] and row["reference"]:
                rival = found.get(key := source_key(row["source"]))
                if not (rival and self._is_later(rival, row)):
                    found[key] = row
        return found

    def _is_later(self, upper: Row, lower: Row) -> bool:
        """Where the dates do not tell, the lower row is the later."""
        if upper["reference"] == lower["reference"]:
            return False
        one, other = self.time_of(upper), self.time_of(lower)
        if not (one and other):
            return False
        has_hours = all(":" in row["approved_on"] for row in (upper, lower))
        return one > other if has_hours else one.date() > other.date()

    def time_of(self, row: Row) -> datetime | None:
        return time_in(row["approved_on"], f"{self.path}, {row.place}")

    def write(self) -> None:
        """Whole or not at all, and only if it reads back as it is."""
        columns = self.columns + [name for name in COLUMNS if name not in self.columns]
        grid = [columns, *([row[name] for name in columns] for row in self.rows)]
        path = self.path.resolve()
        try:
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
                new = Path(folder, path.name)
                write_bytes(new, _workbook(grid, path) if _is_xlsx(path) else _text_of(grid, path))
                self._check_holds_all(new)
                if path.exists():
                    shutil.copymode(path, new)
                new.replace(path)
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. If it is open elsewhere, close it."
            ) from None

    def _check_holds_all(self, new: Path) -> None:
        back = read_table(new, COLUMNS).rows if self.rows else []
        found = {tuple(_text(row.cells.get(name)) for name in COLUMNS[:2]) for row in back}
        for row in self.rows:
            if (row["source"], row["reference"]) not in found:
                raise InputError(
                    f"{self.path} cannot hold {row['source']!r:.60} as it is, so nothing was "
                    "changed. Shorten that text, or take the control characters out of it."
                )

    def write_about(self) -> None:
        about = {"format": FORMAT} | self.about
        write_text(sidecar_of(self.path), json.dumps(about, indent=2) + "\n")


def time_in(text: str, where: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise InputError(
            f"{where}: the date {text!r:.40} could be read in several ways, or in none. Write it "
            "as year-month-day, such as 2027-01-31."
        ) from None
    return time and (time if time.tzinfo else time.replace(tzinfo=UTC))


def _about(path: Path) -> dict[str, Any]:
    file = sidecar_of(path)
    about = read_json(file) if file.exists() else {}
    if not isinstance(about, dict) or about.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{file} is not of the format {FORMAT}. If a newer mt-eval wrote it, upgrade."
        )
    return about


def _text(value: Any) -> str:
    if isinstance(value, list):  # as a TMX file has its translations
        value = next(iter(value), None)
    return "" if value is None else str(value).strip()


def _is_xlsx(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _text_of(grid: Sequence[Sequence[str]], path: Path) -> bytes:
    """A space in front keeps a spreadsheet from taking a text for a formula."""
    rows = ([re.sub("^(?=[-=+@])", " ", cell) for cell in row] for row in grid)
    text = io.StringIO()
    if path.suffix.lower() == ".tsv":
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        return text.getvalue().encode()
    text.write("\ufeff")  # or else Excel garbles the letters
    writer = csv.writer(text)
    writer.writerow(next(rows))
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def _workbook(grid: Sequence[Sequence[str]], path: Path) -> bytes:
    """An earlier one keeps its other sheets, its titles and its layout."""
    import openpyxl

    book = openpyxl.load_workbook(path) if path.exists() else openpyxl.Workbook()
    headers = (
        (sheet, number)
        for sheet in book.worksheets
        for number, row in enumerate(sheet.iter_rows(max_row=50, values_only=True), 1)
        if {*COLUMNS[:2]} <= {str(cell).strip().lower() for cell in row}
    )
    sheet, top = next(headers, (book.active, 1))
    if not path.exists():
        sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 60
    sheet.delete_rows(top, sheet.max_row)
    for number, row in enumerate(grid, top):
        for column, text in enumerate(row, 1):
            safe = as_workbook_text(text)
            cell = sheet.cell(number, column, safe or None)
            cell.data_type, cell.number_format = "s" if safe else "n", "@"
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
