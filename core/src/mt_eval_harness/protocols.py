"""What a plugin's components must have, for a type checker. None need inherit from these.

docs/hooks.md lists the attributes that each may have besides.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

import attrs

from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness.config import RunConfig
from mt_eval_harness.metrics import Segment

__all__ = ["Exporter", "ImportedRun", "Importer", "Method", "Metric", "Stage"]


class Method(Protocol):
    async def translate(
        self, entries: list[dict[str, Any]], config: RunConfig, /
    ) -> Sequence[Mapping[str, Any]]:
        """For each entry's `id` and `source`, a dict with that `id` and `predicted` or `error`."""


class Stage(Method, Protocol):
    """A method whose class takes the method that it wraps as its first argument."""


class Metric(Protocol):
    """What a metric must have. docs/hooks.md lists what it may have besides."""

    def rows(self, segments: Sequence[Segment], /) -> Any:
        """One row of numbers per segment, all of one length, each from that segment alone."""

    @staticmethod
    def score(totals: Any, /) -> Any:
        """The score for the sum of some rows. Static, so that stored rows need no resource."""


class Exporter(Protocol):
    def export(self, logs: list[dict[str, Any]], destination: Path, /) -> Sequence[Path]:
        """Write into that folder, and return the paths written."""


@attrs.frozen(kw_only=True)
class ImportedRun:
    """Core scores its outputs afresh, and makes a log of it."""

    tool: str
    version: str | None = None
    """The tool's. Of two files of one run, the one that states it is preferred."""
    run_id: str
    created: datetime
    condition: str
    corpus: Corpus
    """The entries that the file holds."""
    results: Sequence[Mapping[str, Any]]
    """One for each entry, as a method would return it."""
    is_complete: bool = True
    settings: Mapping[str, Any] = attrs.Factory(dict)
    """Fields of RunConfig, such as `model` and `temperature`."""
    options: Mapping[str, Any] = attrs.Factory(dict)
    """The tool's other settings."""
    fingerprint: Any = None
    """JSON-like data on whatever else decided the outputs."""
    usage: Mapping[str, float | None] = attrs.Factory(dict)
    """The whole run's `prompt_tokens`, `completion_tokens` and `cost_usd`, where they are known."""
    warnings: Sequence[tuple[str, str]] = ()
    """Each with its code."""


class Importer(Protocol):
    def recognises(self, document: Any, /) -> bool:
        """Whether a JSON file that is no log of ours is this tool's."""

    def convert(self, document: Any, path: Path, /) -> ImportedRun:
        """Raises InputError if it is damaged."""
