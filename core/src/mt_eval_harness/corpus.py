"""Corpora: sources with their references."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.files import hash_value

__all__ = ["Corpus", "Entry", "NamedCorpus"]


@attrs.frozen
class Entry:
    """One source and its accepted translations. `extra` holds the file's other fields."""

    id: int | str
    source: str
    references: tuple[str, ...]
    extra: Mapping[str, Any] = attrs.field(factory=dict, hash=False)


@attrs.frozen(kw_only=True)
class Corpus:
    id: str
    entries: tuple[Entry, ...] = attrs.field(repr=False)
    version: str | None = None
    source_locale: str | None = None
    target_locale: str | None = None
    source_script: str | None = None
    target_script: str | None = None
    license: str | None = None
    sharing: Sharing | None = None
    credit: str | None = None
    train: str | None = None
    """The name of the corpus to train on when the user gives none."""

    def content_hash(self) -> str:
        """Covers the sources and references in order, and nothing of the file's form or ids."""
        return hash_value([[entry.source, entry.references] for entry in self.entries])


@attrs.frozen
class NamedCorpus:
    """What `mt_eval_corpora` offers. `load` is called only when the corpus is used."""

    description: str
    load: Callable[[], Corpus]
