"""Another tool's run, as an importer hands it to core."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import attrs

from mt_eval_harness._corpora.corpus import Corpus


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
