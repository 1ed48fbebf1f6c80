"""Which metrics take part in a run and why the others do not, and each one's rows."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from mt_eval_harness._convert import option_types
from mt_eval_harness._log.model import Resource
from mt_eval_harness._pipeline.context import build, options_for
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.loading import destinations
from mt_eval_harness._scoring.matrix import Floats, MetricTraits
from mt_eval_harness.composite import SWITCHED_OFF, WEIGHTS
from mt_eval_harness.errors import InputError, Unavailable, choices, describe
from mt_eval_harness.files import hash_value
from mt_eval_harness.language import Spelling
from mt_eval_harness.metrics import Segment
from mt_eval_harness.sharing import is_loopback, may_send, strictest
from mt_eval_harness.text import repeat_key, visible

_RESERVED = ("composite", "lead", "quality_tier", "total", "errors")


class MetricSet:
    """Made before the run, so that bad options and unreadable resources cost nothing."""

    def __init__(
        self,
        inputs: Inputs,
        expected: Iterable[str] = (),
        is_local: bool = False,
        is_literal: bool = False,
        offline: bool = False,
    ) -> None:
        """`expected` names metrics to report as missing, if they are not installed.

        `is_local` says that the outputs of an earlier run may quote local-only text.
        `is_literal` counts invisible signs as letters, and repeated rows as new evidence.
        `offline` is for scoring that the user did not ask for, which must send and cost nothing.
        """
        self.warnings = inputs.warnings.part()
        self.inputs, self._registry = inputs, inputs.session.registry
        self._is_local, self._offline = is_local, offline
        self.config, target = inputs.config, inputs.target
        self.spelling = target.spelling if target else Spelling()
        self._is_literal = is_literal
        self.conventions = inputs.conventions
        self.metrics: dict[str, Any] = {}
        self.options: dict[str, Any] = {}
        self.missing: dict[str, str] = {}
        has_references = any(entry.references for entry in inputs.corpus.entries)
        if not has_references:
            self.warnings.add("unscored", "The corpus has no references, so the run is unscored.")
        installed = [key for key in self._registry.names("metrics") if key not in _RESERVED]
        self.keys = list(dict.fromkeys([*installed, *WEIGHTS, *expected]))
        for key in self.config.metrics or ():
            if key not in (known := [*self.keys, "default", "composite"]):
                if plugin := self._registry.lacking("metrics", key):
                    raise self._registry.needs(plugin, f"The metric '{key}'")
                raise InputError(f"No metric is called '{key}'. {choices(key, known)}")
        for key in self.keys:
            if not has_references and not (key in installed and self._decides(key)):
                self.missing[key] = "the corpus has no references"
            elif key in installed:
                self._prepare(key)
            else:
                plugin = self._registry.lacking("metrics", key)
                why = f"it needs the plugin '{plugin}'" if plugin else None
                self.miss(key, why or "no installed plugin offers it")

    def _decides(self, key: str) -> bool:
        offered = self._registry.all("metrics")
        return any(MetricTraits.of(key, m.factory).decides for m in offered if m.name == key)

    def _prepare(self, key: str) -> None:
        asked = self.config.metrics or ["default"]
        named = key in asked or ("composite" in asked and key in WEIGHTS)
        try:
            component = self._registry.get("metrics", key)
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
            self.options[key] = options_for(component, self.inputs)
            metric = build(component, self.options[key], self.inputs, self.warnings)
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
        ledger = self.inputs.ledger
        used = [ledger.sharing, *(resource.sharing for resource in ledger.used_by([key]))]
        terms, places = "local-only" if self._is_local else strictest(used), destinations(metric)
        if self._offline and places:
            raise Unavailable("it may send text elsewhere, so only `mt-eval test` runs it")
        if may_send(terms, places):
            return
        reason = (
            "it would get local-only text, and does not say where it sends it. If it keeps text "
            "on this machine, add `sends_to = ()` to its class"
            if places is None
            else f"it would send local-only text to {next(filterfalse(is_loopback, places))}"
        )
        reason = self.inputs.session.storable(reason)
        if key not in (self.config.metrics or ()):  # `miss` reports those that were named
            self.warnings.add("metric-refused", f"The metric {key} is left out: {reason}.")
        raise Unavailable(reason)

    def miss(self, key: str, reason: str) -> None:
        self.missing[key] = reason
        if key in (self.config.metrics or ()):
            self.warnings.add("metric-missing", f"{key} could not be computed: {reason}.")

    def fail(self, key: str, error: BaseException) -> None:
        self.missing[key] = self.inputs.session.storable(f"it failed: {describe(error)}")
        self.warnings.add("metric-failed", f"The metric {key} is left out: {describe(error)}")

    @property
    def resources(self) -> list[Resource]:
        return self.inputs.ledger.resources

    def traits(self, key: str) -> MetricTraits:
        return MetricTraits.of(key, self.metrics[key])

    def repeat_keys(self, segments: Sequence[Segment]) -> list[str]:
        return [] if self._is_literal else [repeat_key(s.source, s.references) for s in segments]

    def seen(self, text: str) -> str:
        return visible(text) if self.config.normalize and not self._is_literal else text

    def as_compared(self, text: str) -> str:
        """As the metrics that compare strings get it."""
        return self.spelling.compared(self.seen(text), self.config.fold_spelling, self.conventions)

    def given(self, key: str, segments: Sequence[Segment]) -> Sequence[Segment]:
        """The segments as that metric gets them. People rated the text as it was written."""
        traits = self.traits(key)
        if traits.compares_strings and (self.config.fold_spelling or self.conventions):
            return [segment.respelt(self.as_compared) for segment in segments]
        if traits.decides:
            return segments
        return [s if _is_printable(s) else s.respelt(self.seen) for s in segments]

    def rows(self, key: str, segments: Sequence[Segment]) -> Floats:
        return checked_rows(self.metrics[key], self.given(key, segments))

    def signature(self, key: str, segments: Sequence[Segment]) -> str:
        own = getattr(self.metrics[key], "signature", None)
        own = own(segments) if callable(own) else own
        component = self._registry.get("metrics", key)
        if own is None:
            options = self.options[key]
            own = f"version:{component.version}"
            own += "" if options is None else f"|{_without_paths(options)}"
        files = [r.hash for r in self.resources if r.role.startswith(f"{key}.")]
        own = f"{own}|files:{hash_value(files)[:12]}" if files else str(own)
        own += "" if component.is_bundled else f"|code:{loading.code_of(component).hash()}"
        if self.traits(key).compares_strings:
            own += f"|fold:{self.spelling.signature}" if self.config.fold_spelling else ""
            own += f"|conventions:{','.join(self.conventions)}" if self.conventions else ""
        return f"{own}|norm:{'nfc' if self.config.normalize else 'none'}"


def _without_paths(options: Any) -> str:
    """A file counts by its content, wherever it is."""
    text = repr(options)
    for value in option_types.leaves(options, "").values():
        text = text.replace(repr(value), "FILE") if isinstance(value, Path) else text
    return text


def _is_printable(segment: Segment) -> bool:
    return segment.predicted.isprintable() and all(map(str.isprintable, segment.references))


def checked_rows(metric: Any, segments: Sequence[Segment]) -> Floats:
    rows = np.asarray(metric.rows(list(segments)), np.float64)
    if rows.ndim != 2 or len(rows) != len(segments) or not np.isfinite(rows).all():
        raise ValueError("rows() must give one row of finite numbers for each segment")
    return rows
