"""A bilingual dictionary, as plugins get it."""

import attrs

__all__ = ["Term"]


@attrs.frozen
class Term:
    """A source-language word or phrase, and its translations in the file's order."""

    source: str
    targets: tuple[str, ...]
    required: bool = False
    """Whether one of the targets must appear wherever the source does."""
    notes: tuple[str, ...] = ()
    """For each target, its part of speech and its sense; or none at all."""
