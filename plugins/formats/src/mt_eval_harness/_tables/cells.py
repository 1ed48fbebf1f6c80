"""A table's cells as ids and as text, and what those of a column look like."""

import math
import re
from collections.abc import Sequence
from typing import Any

from mt_eval_harness._tables.table import Row, Table, check_length
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import suffix_of

_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


def id_of(table: Table, row: Row, key: str) -> int | str:
    """A whole number is one id, whether a file stores it as 7, "7" or 7.0."""
    value = row.cells.get(key)
    text = str(value).strip() if type(value) in (int, float, str) else ""
    if not text or _UNWRITABLE.search(text):
        raise InputError(
            f"{table.path}, {row.place}: its id is {value!r:.40}. Give every entry an integer or "
            "text id, or none of them."
        )
    whole = re.fullmatch(r"(0|[1-9][0-9]{,14})(\.0)?", text)
    is_json_text = isinstance(value, str) and suffix_of(table.path).startswith(".json")
    return int(whole[1]) if whole and not is_json_text else text


def texts_of(table: Table, row: Row, keys: Sequence[str]) -> tuple[str, ...]:
    cells = [(key, row.cells.get(key)) for key in keys]
    return tuple(
        text_of(table, row, key, v)
        for key, cell in cells
        for v in (cell if isinstance(cell, list) else [cell])
    )


def text_of(table: Table, row: Row, key: str, value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool | list | dict) or _UNWRITABLE.search(text := str(value)):
        advice = "Fix it there."
        if isinstance(value, dict):
            advice = f"To read a field inside it, give its path, as in --target-field {key}.NAME."
        raise InputError(
            f"{table.path}, {row.place}: '{key}' must be text, not {value!r:.60}. {advice}"
        )
    return check_length(table.path, row.place, text.replace("\r\n", "\n"))


CITATION = r"\d[])]?$|^https?://|^\S+\.(?:wav|mp[34]|jpg|png|eaf|txt|pdf)$"
INTERLINEAR = r"\w[=.:-]\$?\w|\b\d?[A-Z]{2,}\b|\w\t"


def sample(table: Table, column: str) -> list[str]:
    """Of its filled cells."""
    return [text for row in table.rows[:500] if (text := str(row.cells.get(column) or "").strip())]


def share(table: Table, column: str, pattern: str) -> float:
    values = sample(table, column)
    return sum(bool(re.search(pattern, value)) for value in values) / max(1, len(values))


def is_numbers(table: Table, column: str) -> bool:
    return share(table, column, r"\A\d[\d.,\sE+]*\Z") == 1


def is_text(table: Table, column: str, variety: float = 0.2) -> bool:
    """Whether it holds sentences or words, and not a few labels, numbers, citations or files."""
    values = sample(table, column)
    distinct = len(set(values))
    are_tags = distinct < len(values) and all(len(v) <= 4 and v[0].isupper() for v in values)
    is_varied = distinct > max(variety * len(values), min(len(values) / 2, 5))
    return is_varied and not are_tags and share(table, column, CITATION) < 0.9


def counts_rows(table: Table, column: str) -> bool:
    """Whether it holds a different number, or code ending in one, in each row."""
    values = [str(row.cells.get(column, "")).strip() for row in table.rows]
    return len(set(values)) == len(values) and all(re.fullmatch(r"[\w.:-]*\d", v) for v in values)
