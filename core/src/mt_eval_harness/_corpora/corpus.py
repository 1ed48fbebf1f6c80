"""Sources with their references."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.conventions import Convention
from mt_eval_harness.files import hash_value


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
    target_name: str | None = None
    """What its file calls that language."""
    license: str | None = None
    sharing: Sharing | None = None
    credit: str | None = None
    notes: tuple[str, ...] = ()
    """What the user should know of how the file was read."""
    train: str | None = None
    """The name of the corpus to train on when the user gives none."""
    keep_empty: bool = False
    """Whether entries with an empty side are always scored, as in a shared task."""
    normalize: bool = True
    """False if its text and the outputs are always scored as they are, as in a shared task."""
    conventions: tuple[Convention, ...] = ()
    reading: dict[str, Any] | None = attrs.field(default=None, eq=False)
    """What was chosen in reading its file, such as the delimiter, the header and the columns."""

    def content_hash(self) -> str:
        """Covers the sources and references in order, and nothing of the file's form or ids."""
        return hash_value([[entry.source, entry.references] for entry in self.entries])

    def source_hash(self) -> str:
        """The same for a corpus and for its copy without references."""
        return hash_value([entry.source for entry in self.entries])

    def scorable(self, keep_empty: bool) -> "Corpus":
        blank = ("",) if any(entry.references for entry in self.entries) else ()
        if keep_empty:
            kept = [attrs.evolve(e, references=e.references or blank) for e in self.entries]
        else:
            kept = [e for e in self.entries if e.source and (e.references or not blank)]
        return attrs.evolve(self, entries=tuple(kept))


@attrs.frozen
class NamedCorpus:
    """What `mt_eval_corpora` offers. `load` is called only when the corpus is used."""

    description: str
    load: Callable[[], Corpus]
    fetch_command: str | None = None
    """For a corpus that the user must download: the command that does it."""
    fetch: Callable[[Path], None] | None = None
    """Asks at the terminal, and downloads it to that path."""
    recognise: Callable[[Corpus], Corpus] | None = None
    """Sees each corpus read from a file, and fills in what a copy of this one leaves out."""
    languages: tuple[str, ...] = ()
    """The locales of its source and its target."""
    seen_by_llms: Literal["probably", "possibly", "probably not"] | None = None


@attrs.frozen
class Pin:
    """What a log or a board holds of a file, so that the file is read again as it was then."""

    hash: str
    reading: dict[str, Any] | None = None
    hash_of: Callable[[Any], str] = lambda found: found.content_hash()

    def fits(self, found: object) -> bool:
        return self.hash_of(found) == self.hash

    def after(self, prepare: Callable[[Corpus], Corpus]) -> "Pin":
        """For a corpus that is hashed only once it is prepared."""
        return attrs.evolve(self, hash_of=lambda found: self.hash_of(prepare(found)))
