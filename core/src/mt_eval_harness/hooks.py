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
        """Classes or objects that follow `protocols.Method`."""

    @_hookspec
    def mt_eval_stages(self) -> Mapping[str, Any]:
        """Classes that follow `protocols.Stage`."""

    @_hookspec
    def mt_eval_metrics(self) -> Mapping[str, Any]:
        """Classes or objects that follow `protocols.Metric`, by their key in `scores`."""

    @_hookspec
    def mt_eval_exporters(self) -> Mapping[str, Any]:
        """Classes or objects that follow `protocols.Exporter`."""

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
    def mt_eval_formats(self) -> Mapping[str, Any]:
        """Objects that follow `tables.Format`, and read a kind of file into rows."""

    @_hookspec
    def mt_eval_documents(self) -> Mapping[str, Any]:
        """Objects that follow `documents.DocumentFormat`, for `translate` to keep a structure."""

    @_hookspec
    def mt_eval_importers(self) -> Mapping[str, Any]:
        """Objects that follow `protocols.Importer`, and read another tool's logs."""

    @_hookspec
    def mt_eval_commands(self) -> Mapping[str, Any]:
        """click commands. A name such as "list models" adds to one of core's groups."""

    @_hookspec
    def mt_eval_recipes(self) -> Mapping[str, Any]:
        """Functions that give `mt-eval try` the settings of a run to try, or None."""

    # The rest are for our own plugins. Each offers "module:name", which is imported on use.

    @_hookspec
    def mt_eval_helpers(self) -> Mapping[str, str]:
        """What core asks for by name, such as the reader of all files but its own JSON."""

    @_hookspec
    def mt_eval_checks(self) -> Mapping[str, str]:
        """Functions that judge a run's outputs. They run in the order of their names."""
