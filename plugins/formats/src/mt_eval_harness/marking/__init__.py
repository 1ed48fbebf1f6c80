"""The sharing terms of a file of any kind, and entries that a speaker keeps from being shared."""

from collections.abc import Iterable
from pathlib import Path

from mt_eval_harness import _terms
from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._tables import memory
from mt_eval_harness.config import Sharing

__all__ = ["terms_of", "withhold"]


def terms_of(path: str | Path, *, withheld: bool = True) -> Sharing | None:
    """The sharing terms of a file of any kind. `withheld` is as for `logs.sharing_terms`."""

    found = _terms.terms_of(Path(path))
    return (
        _terms.stated_terms(Path(path)).sharing
        if found.is_withheld and not withheld
        else found.sharing
    )


def withhold(review: Path, entries: Iterable[Entry]) -> None:
    """Make these entries local-only on this machine, in place of any that this review had."""

    memory.withhold(review.resolve(), [[entry.source, *entry.references] for entry in entries])
