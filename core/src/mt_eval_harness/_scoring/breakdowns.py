"""Scores for parts of a corpus."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._log.model import Group, LogEntry
from mt_eval_harness._stats.matrix import RowMatrix
from mt_eval_harness.text import UNSPACED, main_script

FIELDS = ("difficulty", "domain", "provenance")
_LENGTHS = (5, 10, 20)
_MOST_GROUPS = 12


def breakdowns(entries: Sequence[LogEntry], matrix: RowMatrix) -> dict[str, list[Group]]:
    """For each field that the corpus has, and for the source's length."""
    labels = {
        field: [_label(e.extra, field) if e.extra else None for e in entries] for field in FIELDS
    }
    labels["length"] = _lengths([entry.source for entry in entries])
    return {
        field: [
            Group(value, len(chosen), matrix.overall(chosen))
            for value, chosen in _groups(values).items()
        ]
        for field, values in labels.items()
        if any(values)
    }


def _label(extra: Mapping[str, Any], field: str) -> str | None:
    value = next((value for key, value in extra.items() if key.lower() == field), None)
    if value is None and isinstance(extra.get("metadata"), dict):
        value = extra["metadata"].get(field)
    if isinstance(value, dict):
        value = next(
            (value[key] for key in ("source_name", "name", "source") if key in value), None
        )
    return None if value is None else str(value).strip() or None


def _lengths(sources: Sequence[str]) -> list[str | None]:
    unspaced = main_script(sources[:200]) in UNSPACED
    unit, bounds = ("characters", [3 * n for n in _LENGTHS]) if unspaced else ("words", _LENGTHS)
    names = {
        high: f"{low + 1}–{high} {unit}" for low, high in zip([0, *bounds], bounds, strict=False)
    }
    labels = [*names.values(), f"{bounds[-1] + 1}+ {unit}"]
    return [
        labels[bisect_left(bounds, len(text if unspaced else text.split()))] for text in sources
    ]


def _groups(labels: Sequence[str | None]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for position, label in enumerate(labels):
        groups[label or "(none)"].append(position)
    by_size = sorted(groups, key=lambda label: -len(groups[label]))
    rest = by_size[_MOST_GROUPS:]
    ordered = {label: groups[label] for label in sorted(by_size[:_MOST_GROUPS], key=_natural)}
    return ordered | ({"(others)": [p for label in rest for p in groups[label]]} if rest else {})


def _natural(label: str) -> tuple[int, str]:
    digits = label[: len(label) - len(label.lstrip("0123456789"))]
    return len(digits) or 99, label
