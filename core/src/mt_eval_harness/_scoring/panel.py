"""Which metrics take part in a run, and why the others do not."""

from collections.abc import Iterable
from typing import Any

from mt_eval_harness import _components
from mt_eval_harness._messages import choices, describe
from mt_eval_harness._setting import Setting
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.sharing import is_loopback

_RESERVED = ("composite", "quality_tier", "total", "errors")


class Panel:
    """Made before the run, so that bad options and unreadable resources cost nothing."""

    def __init__(self, setting: Setting, expected: Iterable[str] = ()) -> None:
        """`expected` names metrics to report as missing, if they are not installed."""
        self._setting = setting
        self.metrics: dict[str, Any] = {}
        self.missing: dict[str, str] = {}
        self.has_references = any(entry.references for entry in setting.corpus.entries)
        if not self.has_references:
            setting.warn("unscored", "The corpus has no references, so the run is unscored.")
        installed = [key for key in setting.registry.names("metrics") if key not in _RESERVED]
        self.keys = list(dict.fromkeys([*installed, *WEIGHTS, *expected]))
        for key in setting.config.metrics or ():
            if key not in (known := [*self.keys, "default", "composite"]):
                raise InputError(f"No metric is called '{key}'. {choices(key, known)}")
        for key in self.keys:
            if not self.has_references:
                self.missing[key] = "the corpus has no references"
            elif key in installed:
                self._prepare(key)
            else:
                self.miss(key, "no installed plugin offers it")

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
            self._check_sharing(key, metric)
            self.metrics[key] = metric
        except Unavailable as reason:
            self.miss(key, str(reason))
        except _components.BrokenComponent as error:
            if named:
                raise
            self.fail(key, error)

    def _check_sharing(self, key: str, metric: Any) -> None:
        """A metric sees the references, its own files, and outputs that may quote the method's."""
        setting = self._setting
        terms = [setting.sharing, *(r.sharing for r in setting.resources.used_by([key]))]
        if "local-only" not in terms and not setting.log_is_local:
            return
        places = _components.destinations(metric)
        if outside := [place for place in places or () if not is_loopback(place)]:
            reason = setting.secrets.scrub(f"it would send local-only text to {outside[0]}")
            if key not in (setting.config.metrics or ()):  # `miss` reports those that were named
                setting.warn("metric-refused", f"The metric {key} is left out: {reason}.")
            raise Unavailable(reason)
        if places is None:
            setting.warn(
                "metric-undeclared",
                f"The metric {key} gets local-only text, and does not say where it sends it. If it "
                "keeps text on this machine, add `sends_to = ()` to its class. If not, leave it "
                "out with --metrics.",
            )

    def miss(self, key: str, reason: str) -> None:
        self.missing[key] = reason
        if key in (self._setting.config.metrics or ()):
            self._setting.warn("metric-missing", f"{key} was asked for, but: {reason}.")

    def fail(self, key: str, error: BaseException) -> None:
        self.missing[key] = self._setting.secrets.scrub(f"it failed: {describe(error)}")
        self._setting.warn("metric-failed", f"The metric {key} is left out: {describe(error)}")
