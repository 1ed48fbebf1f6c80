"""The hook specifications. A hook only announces what a plugin offers, by name."""

from collections.abc import Mapping
from typing import Any, Protocol

import pluggy

__all__ = ["hookimpl"]

hookimpl = pluggy.HookimplMarker("mt_eval")
_hookspec = pluggy.HookspecMarker("mt_eval")


class Hooks(Protocol):
    """Every hook. A plugin implements any of them as a module-level function."""

    @_hookspec
    def mt_eval_methods(self) -> Mapping[str, Any]:
        """Classes or objects with `async translate(entries, config)`."""

    @_hookspec
    def mt_eval_stages(self) -> Mapping[str, Any]:
        """Classes that are built around an inner method and have the same `translate`."""

    @_hookspec
    def mt_eval_metrics(self) -> Mapping[str, Any]:
        """Classes or objects that follow `metrics.Metric`, by their key in `scores`."""

    @_hookspec
    def mt_eval_exporters(self) -> Mapping[str, Any]:
        """Classes or objects with `export(logs, destination)`, which returns the paths written."""

    @_hookspec
    def mt_eval_corpora(self) -> Mapping[str, Any]:
        """`corpus.NamedCorpus` values."""

    @_hookspec
    def mt_eval_languages(self) -> Mapping[str, Any]:
        """`language.Language` profiles, or functions that give one, by language code."""

    @_hookspec
    def mt_eval_analysers(self) -> Mapping[str, Any]:
        """Classes that follow `morphology.Analyser`. The first that can read a file is used."""

    @_hookspec
    def mt_eval_commands(self) -> Mapping[str, Any]:
        """click commands. A name such as "list models" adds to one of core's groups."""
