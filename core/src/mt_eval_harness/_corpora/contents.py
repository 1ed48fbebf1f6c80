"""What the cells of a column say that it holds."""

import re

from mt_eval_harness._corpora.table import Table

CITATION = r"\d[])]?$|^https?://|^\S+\.(?:wav|mp[34]|jpg|png|eaf|txt|pdf)$"
INTERLINEAR = r"\w[=.:-]\$?\w|\b\d?[A-Z]{2,}\b|\w\t"


def sample(table: Table, column: str) -> list[str]:
    """Of its filled cells."""
    return [text for row in table.rows[:500] if (text := str(row.cells.get(column) or "").strip())]


def share(table: Table, column: str, pattern: str) -> float:
    values = sample(table, column)
    return sum(bool(re.search(pattern, value)) for value in values) / max(1, len(values))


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
