"""Scoring a run's entries: every part of the log that follows from the outputs."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import attrs
import numpy as np

from mt_eval_harness import __version__
from mt_eval_harness._base.json_values import to_json_value
from mt_eval_harness._log.model import Chance, Figures, LogEntry, MetricLabel, Scored, Scoring
from mt_eval_harness._scoring import breakdowns
from mt_eval_harness._scoring.chance import chance_level, chance_rows, lead_of
from mt_eval_harness._scoring.checks import check_outputs
from mt_eval_harness._scoring.marks import check_marks
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.spelling import check_spelling
from mt_eval_harness._stats.matrix import (
    RESAMPLES,
    SEED,
    Floats,
    RowMatrix,
    apply,
    covered,
    numbers,
)
from mt_eval_harness.composite import WEIGHTS, switched_off, tier
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.metrics import Details, Segment


@attrs.frozen
class _Measured:
    rows: Floats
    signature: str
    details: Details | None


def score(
    metrics: MetricSet,
    entries: Sequence[LogEntry],
    baselines: Iterable[str] = (),
    analyser_users: Sequence[str] = (),
    again: bool = False,
) -> Scored:
    """`baselines` are the stages whose metadata says what an entry was `before` them.

    `analyser_users` are the parts of the pipeline that used the analyser which scores it.
    """
    segments = [segment_of(entry) for entry in entries]
    measured = _measure(metrics, segments)
    scores: Any = dict.fromkeys(["composite", "quality_tier", *metrics.keys])
    scores |= {"total": len(entries), "errors": sum(bool(entry.error) for entry in entries)}
    signatures = {key: found.signature for key, found in measured.items()}
    traits = {key: metrics.traits(key) for key in measured}
    rows, repeat_keys = {k: m.rows for k, m in measured.items()}, metrics.repeat_keys(segments)
    matrix = RowMatrix(traits, rows, None, repeat_keys) if measured else None
    missing, chance = dict(metrics.missing), Chance()
    by_chance = chance_rows(measured, segments, repeat_keys, metrics)
    if matrix:
        scores |= matrix.overall()
    if matrix and scores["composite"] is not None:
        signatures["composite"] = "|".join(f"{k}:{w}" for k, w in WEIGHTS.items() if k in measured)
        chance = chance_level(matrix, by_chance, segments, metrics)
        scores["quality_tier"] = tier(scores["composite"], attrs.asdict(chance))
        _check_tier(missing, metrics)
    else:
        missing["composite"] = "none of its five metrics was computed"
    is_decided = any(own.decides for own in traits.values())
    checks = check_outputs(entries, analyser_users, is_decided, metrics)
    cost_of_marks = check_marks(segments, matrix, metrics)
    folded = check_spelling(segments, matrix, metrics)
    for_lead = lead_of(by_chance, metrics)
    return Scored(
        scores=scores,
        missing=missing,
        signatures=signatures,
        intervals=_intervals(matrix) if matrix else {},
        chance=chance,
        breakdowns=breakdowns.scored(breakdowns.parts(entries), matrix) if matrix else {},
        before={name: _before(name, entries, matrix, metrics) for name in baselines if matrix},
        checks=attrs.evolve(checks, chrf_plus_plus_folded=folded, cost_of_marks=cost_of_marks),
        details={
            key: to_json_value({"note": found.details.note, **found.details.summary})
            for key, found in measured.items()
            if found.details
        },
        scoring=Scoring(
            at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            again=again,
            version=__version__,
            rules=metrics.rules,
            bootstrap={"resamples": RESAMPLES, "seed": SEED},
            spelling=metrics.spelling.signature,
            metrics={
                k: MetricLabel(t.label, t.scale, t.higher_is_better) for k, t in traits.items()
            },
            warnings=sorted({warning.code for warning in metrics.warnings.items}),
        ),
        entries=_with_scores(entries, ["composite", *metrics.keys], measured, matrix, for_lead),
    )


def _intervals(matrix: RowMatrix) -> dict[str, list[float]]:
    """That of a metric that decides is over the entries that it covers, as in a comparison."""
    intervals = matrix.intervals()
    for key in [key for key, traits in matrix.metrics.items() if traits.decides]:
        intervals |= covered([matrix], key)[0].intervals()
    return intervals


def _check_tier(missing: Mapping[str, str], metrics: MetricSet) -> None:
    if off := switched_off(missing):
        metrics.warnings.add(
            "metric-off",
            f"--metrics leaves {', '.join(off)} out of the composite, so its tier may be higher or "
            "lower than the usual one.",
        )


def segment_of(entry: LogEntry) -> Segment:
    predicted = "" if entry.error else entry.predicted
    return Segment(entry.source, tuple(entry.references), predicted, entry.extra)


def _measure(metrics: MetricSet, segments: Sequence[Segment]) -> dict[str, _Measured]:
    """Whatever a metric may raise is raised here, where it costs only that metric."""
    measured = {}
    for key, metric in metrics.metrics.items():
        try:
            rows, traits = metrics.rows(key, segments), metrics.traits(key)
            with np.errstate(all="ignore"):
                traits.score(rows.sum(axis=0))
            apply(traits, rows[:2], per_entry=True)
            if np.isnan(apply(traits, rows.sum(axis=0, keepdims=True))).any():
                raise Unavailable("it is undefined for these entries")
            describe = getattr(metric, "details", None)
            details = describe(metrics.given(key, segments)) if describe else None
            if details and {len(details.entries), len(details.references)} - {0, len(segments)}:
                raise ValueError("details() must give one value for each segment, or none")
            measured[key] = _Measured(rows, metrics.signature(key, segments), details)
        except Unavailable as reason:
            metrics.miss(key, str(reason))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            metrics.fail(key, error)
    return measured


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


def _with_scores(
    entries: Sequence[LogEntry],
    keys: Sequence[str],
    measured: Mapping[str, _Measured],
    matrix: RowMatrix | None,
    for_lead: Mapping[str, Floats],
) -> list[LogEntry]:
    found = matrix.scores(matrix.values, per_entry=True) if matrix else {}
    scores = {key: numbers(values) for key, values in found.items()}
    rows = {key: _listed(metric.rows) for key, metric in measured.items()}
    by_chance = {key: _listed(values) for key, values in for_lead.items()}
    details = {key: metric.details for key, metric in measured.items() if metric.details}
    return [
        attrs.evolve(
            entry,
            scores={key: scores[key][n] if key in scores else None for key in keys},
            rows={key: values[n] for key, values in rows.items()},
            chance_rows={key: values[n] for key, values in by_chance.items()},
            details={k: to_json_value(d.entries[n]) for k, d in details.items() if d.entries},
            reference_details={
                k: to_json_value(d.references[n]) for k, d in details.items() if d.references
            },
        )
        for n, entry in enumerate(entries)
    ]


def _listed(rows: Floats) -> list[list[float]]:
    whole = rows.astype(np.int64)
    listed: list[list[float]] = (whole if (whole == rows).all() else rows).tolist()
    return listed
