"""The cells of a table as text and as scores."""

import contextlib
import re
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row
from mt_eval_harness.text import tidy

_NO_VALUE = "", "-", "–", "na", "n/a", "nan", "null"
_NO_TEXT = "-", "–", "n/a", "N/A", "NA", "NaN", "NULL"  # "na" and "nan" are words


def text_in(row: Row, column: str, where: str) -> str:
    value: Any = row.cells.get(column)
    if value is None or value != value:
        return ""
    if isinstance(value, bool | list | dict) or re.search("[\ud800-\udfff]", str(value)):
        raise InputError(f"{where}: {column} cannot be {value!r:.40}. Give a text or a number.")
    return str(value).strip()


def correction_in(row: Row, where: str) -> str:
    text = text_in(row, "correction", where)
    return "" if text in _NO_TEXT else text


def score_in(row: Row, column: str, scale: tuple[float, float], where: str) -> float | None:
    """A decimal comma is as good as a point."""
    text = text_in(row, column, where)
    if text.lower() in _NO_VALUE:
        return None
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text):
        raise InputError(f"{where}: {column} is {text!r:.40}. Give a number, or leave it empty.")
    if not scale[0] <= (score := float(text.replace(",", "."))) <= scale[1]:
        raise InputError(
            f"{where}: {column} is {text:.40}, off the scale of {scale[0]:g} to {scale[1]:g}. "
            "Correct it; or, for ratings that were made on another scale, give --scale LOW-HIGH."
        )
    return score


class Choices:
    """Yes and no, as people type them and as a workbook's hidden row has them."""

    def __init__(self, yes: str, no: str) -> None:
        self._known = dict.fromkeys(["yes", "y", "sí", "si", "x", "true"], True)
        self._known |= dict.fromkeys(["no", "n", "false"], False)
        self._known |= {tidy(yes).casefold(): True, tidy(no).casefold(): False}

    def of(self, row: Row, column: str, where: str) -> bool | None:
        if not (text := tidy(text_in(row, column, where))):
            return None
        if text.casefold() not in self._known:
            raise InputError(
                f"{where}: {text!r:.40} is not on the cell's list. Choose one that is."
            )
        return self._known[text.casefold()]


def saved_at(path: Path) -> int:
    """In milliseconds since 1970. A workbook's own word for it survives being sent and copied."""
    with (
        contextlib.suppress(zipfile.BadZipFile, KeyError, ValueError),
        zipfile.ZipFile(path) as book,
    ):
        with book.open("docProps/core.xml") as properties:
            found = re.search(rb":modified[^>]*>([^<]+)<", properties.read(100_000))
        time = datetime.fromisoformat(found[1].decode() if found else "")
        return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000)
    return path.stat().st_mtime_ns // 1_000_000
