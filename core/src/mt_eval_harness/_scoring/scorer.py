"""Scoring a run's entries: every part of the log that follows from the outputs."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import attrs
import numpy as np

from mt_eval_harness import __version__, _typed
from mt_eval_harness._scoring import chance, halves
from mt_eval_harness._scoring.breakdowns import breakdowns
from mt_eval_harness._scoring.checks import check_outputs
from mt_eval_harness._scoring.panel import Panel
from mt_eval_harness._scoring.sheet import RESAMPLES, SEED, Floats, Sheet, apply, numbers
from mt_eval_harness._scoring.spelling import check_spelling
from mt_eval_harness._setting import Setting
from mt_eval_harness.composite import LABELS, WEIGHTS, tier
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.language import Spelling
from mt_eval_harness.metrics import Details, Segment


@attrs.frozen
class _Measured:
    rows: Floats
    signature: str
    details: Details | None


class Scorer:
    """Made before the run, so that bad options and unreadable resources cost nothing."""

    def __init__(self, setting: Setting, expected: Iterable[str] = ()) -> None:
        self._setting = setting
        self._spelling = setting.target.spelling if setting.target else Spelling()
        before = len(setting.warnings)
        self.panel = Panel(setting, expected)
        self._own_warnings = setting.warnings[before:]

    def score(self, entries: list[dict[str, Any]], gates: Iterable[str]) -> dict[str, Any]:
        """The log's keys from `scores` to `scoring`. Each entry gets its scores and rows.

        `gates` are the stages whose metadata says what an entry was `before` them.
        """
        before, panel = len(self._setting.warnings), self.panel
        segments = [_segment(entry) for entry in entries]
        measured = self._measure_all(segments)
        scores: dict[str, Any] = dict.fromkeys(["composite", "quality_tier", *panel.keys])
        signatures = {key: found.signature for key, found in measured.items()}
        parts: dict[str, Any] = {"intervals": {}, "chance": chance.UNKNOWN, "breakdowns": {}}
        per_entry: dict[str, list[Any]] = {
            k: [None] * len(entries) for k in scores if k != "quality_tier"
        }
        if measured:
            sheet = Sheet(panel.metrics, {key: found.rows for key, found in measured.items()})
            scores |= sheet.overall()
            per_entry |= {k: numbers(v) for k, v in sheet.scores(sheet.matrix, True).items()}
            parts |= {"intervals": sheet.intervals(), "breakdowns": breakdowns(entries, sheet)}
        if scores["composite"] is None:
            panel.missing["composite"] = "none of its five metrics was computed"
        else:
            scores["quality_tier"] = tier(scores["composite"])
            signatures["composite"] = "|".join(
                f"{k}:{w}" for k, w in WEIGHTS.items() if k in measured
            )
            parts["chance"] = chance.level(sheet, segments, self._rows, self._setting.warn)
        _annotate(entries, per_entry, measured)
        checks = check_outputs(entries, self._setting)
        chrf = measured.get("chrf_plus_plus")
        checks |= check_spelling(
            segments, self._spelling, chrf.rows if chrf else None, self._setting
        )
        own_warnings = self._own_warnings + self._setting.warnings[before:]
        return {
            "scores": scores
            | {"total": len(entries), "errors": sum(bool(e["error"]) for e in entries)},
            "missing": panel.missing,
            "signatures": signatures,
            **parts,
            "before": {name: self._before(name, entries, measured) for name in gates if measured},
            "checks": checks,
            "details": {
                key: _typed.plain({"note": found.details.note, **found.details.summary})
                for key, found in measured.items()
                if found.details
            },
            "scoring": {
                "at": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "again": False,
                "version": __version__,
                "bootstrap": {"resamples": RESAMPLES, "seed": SEED},
                "spelling": self._spelling.signature,
                "metrics": {key: _about(key, panel.metrics[key]) for key in measured},
                "warnings": sorted({warning["code"] for warning in own_warnings}),
            },
        }

    def measure(self, key: str, entries: Sequence[dict[str, Any]]) -> tuple[str, Floats]:
        """One metric's signature and rows, and nothing else."""
        segments = [_segment(entry) for entry in entries]
        rows = self._rows(key, segments)
        return self._signature(key, self.panel.metrics[key], segments), rows

    def _measure_all(self, segments: Sequence[Segment]) -> dict[str, _Measured]:
        measured, ready = {}, self._rows_on_two_cores(segments)
        for key, metric in self.panel.metrics.items():
            try:
                rows = ready[key] if key in ready else self._rows(key, segments)
                _check_defined(metric, rows)
                details = metric.details(segments) if hasattr(metric, "details") else None
                if details and len(details.entries) not in (0, len(segments)):
                    raise ValueError("details() must give one value for each segment, or none")
                measured[key] = _Measured(rows, self._signature(key, metric, segments), details)
            except Unavailable as reason:
                self.panel.miss(key, str(reason))
            except (Exception, SystemExit) as error:
                self.panel.fail(key, error)
        return measured

    def _rows_on_two_cores(self, segments: Sequence[Segment]) -> dict[str, Floats]:
        """The rows of the metrics that allow it. After any fault, each is tried again alone."""
        metrics = {k: m for k, m in self.panel.metrics.items() if getattr(m, "parallel", False)}
        if not metrics or not halves.can_split(len(segments)):
            return {}
        try:
            for key, metric in metrics.items():
                self._signature(key, metric, segments)  # settles what depends on the whole corpus
            parts = halves.in_halves(
                lambda part: {k: self._rows(k, part) for k in metrics}, segments
            )
            return {key: np.vstack([part[key] for part in parts]) for key in metrics}
        except Exception:
            return {}

    def _before(
        self, stage: str, entries: list[dict[str, Any]], measured: dict[str, _Measured]
    ) -> dict[str, float | None]:
        notes = [entry["metadata"].get(stage) for entry in entries]
        earlier = {
            position: attrs.evolve(_segment(entries[position]), predicted=note["before"])
            for position, note in enumerate(notes)
            if isinstance(note, dict) and isinstance(note.get("before"), str)
        }
        rows = {key: found.rows.copy() for key, found in measured.items()}
        try:
            for key in rows if earlier else ():
                rows[key][list(earlier)] = self._rows(key, list(earlier.values()))
        except Exception:  # an extra figure is not worth the run
            return {}
        return Sheet(self.panel.metrics, rows).overall()

    def _folds(self, metric: Any) -> bool:
        return self._setting.config.fold_spelling and getattr(metric, "compares_strings", False)

    def _rows(self, key: str, segments: Sequence[Segment]) -> Floats:
        metric = self.panel.metrics[key]
        if self._folds(metric):
            segments = [segment.respelt(self._spelling.fold) for segment in segments]
        return checked_rows(metric, segments)

    def _signature(self, key: str, metric: Any, segments: Sequence[Segment]) -> str:
        own = getattr(metric, "signature", None)
        own = own(segments) if callable(own) else own
        if own is None:
            options = self._setting.options[key]
            own = f"version:{self._setting.registry.get('metrics', key).version}"
            own += "" if options is None else f"|{options!r}"
        folded = f"|fold:{self._spelling.signature}" if self._folds(metric) else ""
        return f"{own}{folded}|norm:{'nfc' if self._setting.config.normalize else 'none'}"


def checked_rows(metric: Any, segments: Sequence[Segment]) -> Floats:
    rows = np.asarray(metric.rows(list(segments)), np.float64)
    if rows.ndim != 2 or len(rows) != len(segments) or not np.isfinite(rows).all():
        raise ValueError("rows() must give one row of finite numbers for each segment")
    return rows


def _check_defined(metric: Any, rows: Floats) -> None:
    """Whatever `score` may raise is raised here, where it costs only this metric."""
    with np.errstate(all="ignore"):
        metric.score(rows.sum(axis=0))
    apply(metric, rows[:2], per_entry=True)
    if np.isnan(apply(metric, rows.sum(axis=0, keepdims=True))).any():
        raise Unavailable("it is undefined for these entries")


def _segment(entry: dict[str, Any]) -> Segment:
    predicted = "" if entry["error"] else entry["predicted"]
    return Segment(entry["source"], tuple(entry["references"]), predicted, entry["extra"])


def _annotate(
    entries: list[dict[str, Any]], scores: dict[str, list[Any]], measured: dict[str, _Measured]
) -> None:
    rows = {key: _listed(found.rows) for key, found in measured.items()}
    details = {k: m.details.entries for k, m in measured.items() if m.details and m.details.entries}
    for position, entry in enumerate(entries):
        entry["scores"] = {key: values[position] for key, values in scores.items()}
        entry["rows"] = {key: values[position] for key, values in rows.items()}
        entry["details"] = {key: _typed.plain(values[position]) for key, values in details.items()}


def _listed(rows: Floats) -> list[list[float]]:
    whole = rows.astype(np.int64)
    listed: list[list[float]] = (whole if (whole == rows).all() else rows).tolist()
    return listed


def _about(key: str, metric: Any) -> dict[str, Any]:
    return {
        "label": str(getattr(metric, "label", LABELS.get(key, key))),
        "scale": getattr(metric, "scale", 1),
        "higher_is_better": bool(getattr(metric, "higher_is_better", True)),
    }
