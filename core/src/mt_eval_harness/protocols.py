"""What a plugin's components must have, for a type checker. None need inherit from these.

docs/hooks.md lists the attributes that each may have besides.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from mt_eval_harness._log.imported import ImportedRun
from mt_eval_harness.config import RunConfig
from mt_eval_harness.metrics import Metric

__all__ = ["Exporter", "ImportedRun", "Importer", "Method", "Metric", "Stage"]


class Method(Protocol):
    async def translate(
        self, entries: list[dict[str, Any]], config: RunConfig, /
    ) -> Sequence[Mapping[str, Any]]:
        """For each entry's `id` and `source`, a dict with that `id` and `predicted` or `error`."""


class Stage(Method, Protocol):
    """A method whose class takes the method that it wraps as its first argument."""


class Exporter(Protocol):
    def export(self, logs: list[dict[str, Any]], destination: Path, /) -> Sequence[Path]:
        """Write into that folder, and return the paths written."""


class Importer(Protocol):
    def recognises(self, document: Any, /) -> bool:
        """Whether a JSON file that is no log of ours is this tool's."""

    def convert(self, document: Any, path: Path, /) -> ImportedRun:
        """Raises InputError if it is damaged."""
