"""Which metrics take part in a run and why the others do not, and each one's rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from mt_eval_harness._base.messages import choices, describe
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._log.model import Resource
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.traits import MetricTraits, destinations
from mt_eval_harness._stats.matrix import Floats
from mt_eval_harness.composite import SWITCHED_OFF, WEIGHTS
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.language import Spelling
from mt_eval_harness.metrics import Segment
from mt_eval_harness.sharing import is_loopback

_RESERVED = ("composite", "lead", "quality_tier", "total", "errors")


class MetricSet:
    """Made before the run, so that bad options and unreadable resources cost nothing."""

    def __init__(
        self, builder: Builder, expected: Iterable[str] = (), is_local: bool = False
    ) -> None:
        """`expected` names metrics to report as missing, if they are not installed.

        `is_local` says that the outputs of an earlier run may quote local-only text.
        """
        self.warnings = builder.warnings.part()
        self._builder = attrs.evolve(builder, warnings=self.warnings)
        self._is_local = is_local
        self.config, target = builder.config, builder.resources.target
        self.spelling = target.spelling if target else Spelling()
        self.metrics: dict[str, Any] = {}
        self.missing: dict[str, str] = {}
        has_references = any(entry.references for entry in builder.corpus.entries)
        if not has_references:
            self.warnings.add("unscored", "The corpus has no references, so the run is unscored.")
        installed = [
            key for key in builder.session.registry.names("metrics") if key not in _RESERVED
        ]
        self.keys = list(dict.fromkeys([*installed, *WEIGHTS, *expected]))
        for key in self.config.metrics or ():
            if key not in (known := [*self.keys, "default", "composite"]):
                raise InputError(f"No metric is called '{key}'. {choices(key, known)}")
        for key in self.keys:
            if not has_references and not (key in installed and self._decides(key)):
                self.missing[key] = "the corpus has no references"
            elif key in installed:
                self._prepare(key)
            else:
                self.miss(key, "no installed plugin offers it")

    def _decides(self, key: str) -> bool:
        offered = self._builder.session.registry.all("metrics")
        return any(MetricTraits.of(key, m.factory).decides for m in offered if m.name == key)

    def _prepare(self, key: str) -> None:
        asked = self.config.metrics or ["default"]
        named = key in asked or ("composite" in asked and key in WEIGHTS)
        try:
            component = self._builder.session.registry.get("metrics", key)
            loading.resolve_options(component, self.config.options.get(key, {}))
        except InputError as obstacle:  # a name clash, or an option that it needs
            if named or key in self.config.options:
                raise
            self.missing[key] = str(obstacle)
            return
        if not named and "default" not in asked:
            self.missing[key] = SWITCHED_OFF
            return
        if not named and MetricTraits.of(key, component.factory).opt_in:
            self.missing[key] = f"only on request: --metrics default,{key}"
            return
        try:
            metric = self._builder.build(component)
            self._check_sharing(key, metric)
            self.metrics[key] = metric
        except Unavailable as reason:
            self.miss(key, str(reason))
        except loading.BrokenComponent as error:
            if named:
                raise
            self.fail(key, error)

    def _check_sharing(self, key: str, metric: Any) -> None:
        """A metric sees the references, its own files, and outputs that may quote the method's."""
        ledger = self._builder.resources.ledger
        terms = [ledger.sharing, *(resource.sharing for resource in ledger.used_by([key]))]
        if "local-only" not in terms and not self._is_local:
            return
        places = destinations(metric)
        if outside := [place for place in places or () if not is_loopback(place)]:
            reason = self._builder.session.storable(
                f"it would send local-only text to {outside[0]}"
            )
            if key not in (self.config.metrics or ()):  # `miss` reports those that were named
                self.warnings.add("metric-refused", f"The metric {key} is left out: {reason}.")
            raise Unavailable(reason)
        if places is None:
            self.warnings.add(
                "metric-undeclared",
                f"The metric {key} gets local-only text, and does not say where it sends it. If it "
                "keeps text on this machine, add `sends_to = ()` to its class. If not, leave it "
                "out with --metrics.",
            )

    def miss(self, key: str, reason: str) -> None:
        self.missing[key] = reason
        if key in (self.config.metrics or ()):
            self.warnings.add("metric-missing", f"{key} could not be computed: {reason}.")

    def fail(self, key: str, error: BaseException) -> None:
        self.missing[key] = self._builder.session.storable(f"it failed: {describe(error)}")
        self.warnings.add("metric-failed", f"The metric {key} is left out: {describe(error)}")

    @property
    def resources(self) -> list[Resource]:
        return self._builder.resources.ledger.resources

    def traits(self, key: str) -> MetricTraits:
        return MetricTraits.of(key, self.metrics[key])

    def rows(self, key: str, segments: Sequence[Segment]) -> Floats:
        if self._folds(key):
            segments = [segment.respelt(self.spelling.fold) for segment in segments]
        return checked_rows(self.metrics[key], segments)

    def signature(self, key: str, segments: Sequence[Segment]) -> str:
        own = getattr(self.metrics[key], "signature", None)
        own = own(segments) if callable(own) else own
        if own is None:
            options = self._builder.options[key]
            own = f"version:{self._builder.session.registry.get('metrics', key).version}"
            own += "" if options is None else f"|{options!r}"
        folded = f"|fold:{self.spelling.signature}" if self._folds(key) else ""
        return f"{own}{folded}|norm:{'nfc' if self.config.normalize else 'none'}"

    def _folds(self, key: str) -> bool:
        return self.config.fold_spelling and self.traits(key).compares_strings


def checked_rows(metric: Any, segments: Sequence[Segment]) -> Floats:
    rows = np.asarray(metric.rows(list(segments)), np.float64)
    if rows.ndim != 2 or len(rows) != len(segments) or not np.isfinite(rows).all():
        raise ValueError("rows() must give one row of finite numbers for each segment")
    return rows
