"""The cells of a table as text and as scores."""

import re
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row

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
