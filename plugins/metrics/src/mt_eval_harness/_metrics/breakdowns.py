"""Scores for parts of a corpus, and for its outputs as they were before a stage."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness._log.model import Figures, Group, LogEntry
from mt_eval_harness._scoring.matrix import RowMatrix
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import ScoredOutputs, segment_of
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.text import UNSPACED, main_script

FIELDS = ("difficulty", "domain", "provenance")
_LENGTHS = (5, 10, 20)
_MOST_GROUPS, _MOST_ASKED_GROUPS = 12, 100


Parts = dict[str, dict[str, list[int]]]
"""By field and value, the positions of the entries."""


def break_down(outputs: ScoredOutputs) -> None:
    outputs.breakdowns = scored(parts(outputs.entries), outputs.matrix) if outputs.matrix else {}


def parts(entries: Sequence[LogEntry], asked: Sequence[str] = ()) -> Parts:
    """For the usual fields that the corpus has, those that are `asked`, and the source's length."""
    found = {}
    for field in dict.fromkeys([*FIELDS, *asked, "length"]):
        if field.lower() == "length":
            labels = _lengths([entry.source for entry in entries])
        else:
            labels = [_label(e.extra, field.casefold()) if e.extra else None for e in entries]
        if any(labels):
            found[field] = _groups(labels, _MOST_ASKED_GROUPS if field in asked else _MOST_GROUPS)
    return found


def scored(parts: Parts, matrix: RowMatrix) -> dict[str, list[Group]]:
    return {
        field: [Group(value, len(own), matrix.overall(own)) for value, own in groups.items()]
        for field, groups in parts.items()
    }


def fields(entries: Sequence[LogEntry]) -> list[str]:
    """All that the scores can be broken down by."""
    return list(dict.fromkeys(["length", *(key for e in entries for key in _fields(e.extra))]))


def _fields(extra: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(nested := extra.get("metadata"), dict):
        return extra
    return nested | {k: v for k, v in extra.items() if k != "metadata" and v is not None}


def _label(extra: Mapping[str, Any], field: str) -> str | None:
    values = [value for key, value in _fields(extra).items() if key.casefold() == field]
    value = values[0] if values else None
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


def _groups(labels: Sequence[str | None], most: int) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for position, label in enumerate(labels):
        groups[label or "(none)"].append(position)
    by_size = sorted(groups, key=lambda label: -len(groups[label]))
    rest = by_size[most:]
    ordered = {label: groups[label] for label in sorted(by_size[:most], key=_natural)}
    return ordered | ({"(others)": [p for label in rest for p in groups[label]]} if rest else {})


def _natural(label: str) -> tuple[int, str]:
    digits = label[: len(label) - len(label.lstrip("0123456789"))]
    return len(digits) or 99, label


def score_baselines(outputs: ScoredOutputs) -> None:
    if matrix := outputs.matrix:
        outputs.before = {
            name: _before(name, outputs.entries, matrix, outputs.metrics)
            for name in outputs.baselines
        }


def _before(
    stage: str, entries: Sequence[LogEntry], matrix: RowMatrix, metrics: MetricSet
) -> Figures:
    notes = [entry.metadata.get(stage) for entry in entries]
    earlier = {
        position: attrs.evolve(segment_of(entries[position]), predicted=note["before"])
        for position, note in enumerate(notes)
        if isinstance(note, dict) and isinstance(note.get("before"), str)
    }
    if not earlier:
        return matrix.overall()
    rows = {key: matrix.rows(key).copy() for key in matrix.metrics}
    for key in matrix.metrics:
        try:
            rows[key][list(earlier)] = metrics.rows(key, list(earlier.values()))
        except Exception:  # an extra figure is not worth the run
            if key in WEIGHTS or len(rows) == 1:
                return {}
            del rows[key]
    return RowMatrix(matrix.metrics, rows).overall()
