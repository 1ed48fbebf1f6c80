"""Running every metric that can run, and saying why the others did not."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from mt_eval_harness import __version__, _components, _typed
from mt_eval_harness._messages import choices, describe
from mt_eval_harness._scoring.checks import check_outputs
from mt_eval_harness._scoring.sheet import RESAMPLES, SEED, Floats, Sheet, apply, numbers
from mt_eval_harness._setting import Setting
from mt_eval_harness.composite import LABELS, WEIGHTS, tier
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.metrics import Details, Segment
from mt_eval_harness.sharing import is_loopback

_RESERVED = ("composite", "quality_tier", "total", "errors")


class Scorer:
    """Made before the run, so that bad options and unreadable resources cost nothing."""

    def __init__(self, setting: Setting, expected: Iterable[str] = ()) -> None:
        """`expected` names metrics to report as missing, if they are not installed."""
        self._setting = setting
        self.metrics: dict[str, Any] = {}
        self.missing: dict[str, str] = {}
        self._own_warnings: set[str] = set()
        first_warning = len(setting.warnings)
        installed = [key for key in setting.registry.names("metrics") if key not in _RESERVED]
        self._keys = list(dict.fromkeys([*installed, *WEIGHTS, *expected]))
        for key in setting.config.metrics or ():
            if key not in (known := [*self._keys, "default", "composite"]):
                raise InputError(f"No metric is called '{key}'. {choices(key, known)}")
        for key in self._keys:
            if key in installed:
                self._prepare(key)
            else:
                self._miss(key, "no installed plugin offers it")
        self._own_warnings |= {warning["code"] for warning in setting.warnings[first_warning:]}

    def _prepare(self, key: str) -> None:
        config = self._setting.config
        asked = config.metrics or ["default"]
        named = key in asked or ("composite" in asked and key in WEIGHTS)
        try:
            component = self._setting.registry.get("metrics", key)
            _components.resolve_options(component, config.options.get(key, {}))
        except InputError as obstacle:  # a name clash, or an option that it needs
            if named or key in config.options:
                raise
            self.missing[key] = str(obstacle)
            return
        if not named and "default" not in asked:
            self.missing[key] = "not among --metrics"
            return
        if not named and getattr(component.target, "opt_in", False):
            self.missing[key] = f"only on request: --metrics default,{key}"
            return
        try:
            metric = self._setting.build(component)
            terms = [r.sharing for r in self._setting.resources.used_by([key])]
            if "local-only" in (self._setting.corpus.sharing, *terms):
                for place in _components.destinations(metric) or ():
                    if not is_loopback(place):
                        raise Unavailable(f"it would send local-only text to {place}")
            self.metrics[key] = metric
        except Unavailable as reason:
            self._miss(key, str(reason))
        except _components.BrokenComponent as error:
            if named:
                raise
            self._fail(key, error)

    def _miss(self, key: str, reason: str) -> None:
        self.missing[key] = reason
        if key in (self._setting.config.metrics or ()):
            self._setting.warn("metric-missing", f"{key} was asked for, but: {reason}.")

    def _fail(self, key: str, error: BaseException) -> None:
        self.missing[key] = self._setting.secrets.scrub(f"it failed: {describe(error)}")
        self._setting.warn("metric-failed", f"The metric {key} is left out: {describe(error)}")

    def score(self, entries: list[dict[str, Any]]) -> dict[str, Any]:
        """The log's keys from `scores` to `scoring`. Each entry gets its scores and rows."""
        first_warning = len(self._setting.warnings)
        segments = [
            Segment(
                e["source"],
                tuple(e["references"]),
                "" if e["error"] else e["predicted"],
                e["extra"],
            )
            for e in entries
        ]
        rows: dict[str, Floats] = {}
        signatures: dict[str, str] = {}
        details: dict[str, Details] = {}
        for key, metric in self.metrics.items():
            try:
                found = checked_rows(metric, segments)
                if hasattr(metric, "details"):
                    details[key] = metric.details(segments)
                signatures[key], rows[key] = self._signature(key, metric, segments), found
            except Unavailable as reason:
                self._miss(key, str(reason))
            except (Exception, SystemExit) as error:
                self._fail(key, error)
        scores: dict[str, Any] = dict.fromkeys(["composite", "quality_tier", *self._keys])
        scored: dict[str, Any] = {
            "intervals": {},
            "chance": {"composite": None, "above_chance": None},
        }
        per_entry: dict[str, list[Any]] = {key: [None] * len(entries) for key in scores}
        del per_entry["quality_tier"]
        if rows:
            sheet = Sheet(self.metrics, rows)
            scores |= sheet.overall()
            scored["intervals"] = sheet.intervals()
            per_entry |= {k: numbers(v) for k, v in sheet.scores(sheet.matrix, True).items()}
        listed = {key: _listed(part) for key, part in rows.items()}
        for position, entry in enumerate(entries):
            entry["scores"] = {key: values[position] for key, values in per_entry.items()}
            entry["rows"] = {key: part[position] for key, part in listed.items()}
            entry["details"] = {
                k: _typed.plain(d.entries[position]) for k, d in details.items() if d.entries
            }
        if scores["composite"] is None:
            self.missing["composite"] = "none of its five metrics was computed"
        else:
            scores["quality_tier"] = tier(scores["composite"])
            signatures["composite"] = "|".join(f"{k}:{w}" for k, w in WEIGHTS.items() if k in rows)
        scores |= {"total": len(entries), "errors": sum(bool(e["error"]) for e in entries)}
        check_outputs(entries, self._setting)
        self._own_warnings |= {w["code"] for w in self._setting.warnings[first_warning:]}
        return {
            "scores": scores,
            "missing": self.missing,
            "signatures": signatures,
            **scored,
            "details": {k: _typed.plain({"note": d.note, **d.summary}) for k, d in details.items()},
            "scoring": {
                "at": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "again": False,
                "version": __version__,
                "bootstrap": {"resamples": RESAMPLES, "seed": SEED},
                "metrics": {key: self._about(key) for key in rows},
                "warnings": sorted(self._own_warnings),
            },
        }

    def _signature(self, key: str, metric: Any, segments: Sequence[Segment]) -> str:
        own = getattr(metric, "signature", None)
        own = own(segments) if callable(own) else own
        if own is None:
            options = self._setting.options[key]
            own = f"version:{self._setting.registry.get('metrics', key).version}"
            own += "" if options is None else f"|{options!r}"
        return f"{own}|norm:{'nfc' if self._setting.config.normalize else 'none'}"

    def _about(self, key: str) -> dict[str, Any]:
        metric = self.metrics[key]
        return {
            "label": str(getattr(metric, "label", LABELS.get(key, key))),
            "scale": getattr(metric, "scale", 1),
            "higher_is_better": bool(getattr(metric, "higher_is_better", True)),
        }


def checked_rows(metric: Any, segments: Sequence[Segment]) -> Floats:
    """The metric's rows, once it is known that they are sound and that it can score them."""
    rows = np.asarray(metric.rows(list(segments)), np.float64)
    if rows.ndim != 2 or len(rows) != len(segments) or not np.isfinite(rows).all():
        raise ValueError("rows() must give one row of finite numbers for each segment")
    with np.errstate(all="ignore"):
        metric.score(rows.sum(axis=0))
    apply(metric, rows, per_entry=True)
    if np.isnan(apply(metric, rows.sum(axis=0, keepdims=True))).any():
        raise Unavailable("it is undefined for these entries")
    return rows


def _listed(rows: Floats) -> list[list[float]]:
    whole = rows.astype(np.int64)
    listed: list[list[float]] = (whole if (whole == rows).all() else rows).tolist()
    return listed
