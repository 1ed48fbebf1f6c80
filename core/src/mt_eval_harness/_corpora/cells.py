"""A table's cells as ids and as text."""

import math
import re
from collections.abc import Sequence
from typing import Any

from mt_eval_harness import limits
from mt_eval_harness._corpora.table import Row, Table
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
    return limits.check_length(table.path, row.place, text.replace("\r\n", "\n"))
