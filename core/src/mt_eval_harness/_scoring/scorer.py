"""Scoring a run's entries: every part of the log that follows from the outputs."""

import pkgutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import attrs
import numpy as np

from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._log.model import (
    SCORING_RULES,
    Chance,
    Checks,
    Figures,
    Group,
    LogEntry,
    MetricLabel,
    Scored,
    Scoring,
)
from mt_eval_harness._scoring.matrix import (
    RESAMPLES,
    SEED,
    Floats,
    RowMatrix,
    apply,
    covered,
    numbers,
)
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._version import __version__
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.errors import Unavailable, describe
from mt_eval_harness.files import hash_value
from mt_eval_harness.metrics import Details, Segment
from mt_eval_harness.text import counted, short_list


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
) -> tuple[Scored, list[LogEntry]]:
    """`baselines` are the stages whose metadata says what an entry was `before` them.

    `analyser_users` are the parts of the pipeline that used the analyser which scores it.
    """
    segments = [segment_of(entry) for entry in entries]
    measured = _measure(metrics, segments)
    scores: Any = dict.fromkeys(["composite", "quality_tier", *metrics.keys])
    scores |= {"total": len(entries), "errors": sum(bool(entry.error) for entry in entries)}
    signatures = {key: own.signature for key, own in measured.items()}
    traits = {key: metrics.traits(key) for key in measured}
    rows, repeat_keys = {k: m.rows for k, m in measured.items()}, metrics.repeat_keys(segments)
    matrix = RowMatrix(traits, rows, None, repeat_keys) if measured else None
    missing = dict(metrics.missing)
    if matrix:
        scores |= matrix.overall()
    if scores["composite"] is None:
        missing["composite"] = "none of its five metrics was computed"
    else:
        signatures["composite"] = "|".join(f"{k}:{w}" for k, w in WEIGHTS.items() if k in measured)
    found = ScoredOutputs(entries, segments, matrix, metrics, list(baselines), analyser_users)
    run_checks(found)
    scores["quality_tier"] = found.tier
    scored = Scored(
        scores=scores,
        missing=missing,
        signatures=signatures,
        intervals=_intervals(matrix) if matrix else {},
        chance=found.chance,
        breakdowns=found.breakdowns,
        before=found.before,
        checks=Checks(**found.figures),
        details={
            key: to_json_value({"note": own.details.note, **own.details.summary})
            for key, own in measured.items()
            if own.details
        },
        scoring=Scoring(
            at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            again=again,
            version=__version__,
            rules=SCORING_RULES,
            bootstrap={"resamples": RESAMPLES, "seed": SEED},
            spelling=metrics.spelling.signature,
            metrics={
                k: MetricLabel(t.label, t.scale, t.higher_is_better) for k, t in traits.items()
            },
            warnings=sorted({warning.code for warning in metrics.warnings.items}),
        ),
    )
    return scored, _with_scores(
        entries, ["composite", *metrics.keys], measured, matrix, found.chance_rows
    )


def _intervals(matrix: RowMatrix) -> dict[str, list[float]]:
    """That of a metric that decides is over the entries that it covers, as in a comparison."""
    intervals = matrix.intervals()
    for key in [key for key, traits in matrix.metrics.items() if traits.decides]:
        intervals |= covered([matrix], key)[0].intervals()
    return intervals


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


@attrs.define
class ScoredOutputs:
    """What a check gets. It warns through `metrics`, and may fill in the parts of the log below."""

    entries: Sequence[LogEntry]
    segments: Sequence[Segment]
    matrix: RowMatrix | None
    metrics: MetricSet
    baselines: Sequence[str]
    analyser_users: Sequence[str]

    chance: Chance = attrs.Factory(Chance)
    chance_rows: dict[str, Floats] = attrs.Factory(dict)
    tier: str | None = None
    """There is none without a chance level to hold it against."""
    breakdowns: dict[str, list[Group]] = attrs.Factory(dict)
    before: dict[str, Figures] = attrs.Factory(dict)
    figures: dict[str, Any] = attrs.Factory(dict)
    """The fields of the log's `checks`."""


def run_checks(outputs: ScoredOutputs) -> None:
    offered = outputs.metrics.inputs.session.registry.all("checks")
    for check in sorted(offered, key=lambda check: check.name):
        try:
            pkgutil.resolve_name(check.factory)(outputs)
        except Exception as error:  # the translations are made, and must not be lost to this
            message = f"The check '{check.name}' failed: {describe(error)}"
            outputs.metrics.warnings.add("plugin", message)


def check_failures(outputs: ScoredOutputs) -> None:
    entries, warn = outputs.entries, outputs.metrics.warnings.add
    if failed := [entry for entry in entries if entry.error]:
        commonest, _ = Counter(str(entry.error) for entry in failed).most_common(1)[0]
        warn(
            "errors",
            f"{len(failed):,} of {counted(len(entries), 'entry')} failed, and scored as empty "
            f"(id {short_list([entry.id for entry in failed], 3)}). Most often: {commonest[:300]}",
        )
    if ids := [entry.id for entry in entries if not (entry.error or entry.predicted.strip())]:
        warn(
            "empty-output", f"Empty output for {counted(len(ids), 'entry')} (id {short_list(ids)})."
        )
    outputs.figures["outputs"] = hash_value([entry.predicted for entry in entries])[:16]
