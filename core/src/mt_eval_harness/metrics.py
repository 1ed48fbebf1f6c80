"""The metric protocol: additive numbers per segment, and a function of their sums."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

__all__ = ["Details", "Segment", "ratio", "tokenizers_in", "unversioned"]


@attrs.frozen
class Segment:
    """One output to score. A failed entry has an empty `predicted`."""

    source: str
    references: tuple[str, ...]
    predicted: str
    extra: Mapping[str, Any] = attrs.field(factory=dict, hash=False)

    def respelt(self, spell: Callable[[str], str]) -> "Segment":
        references = tuple(map(spell, self.references))
        return Segment(self.source, references, spell(self.predicted), self.extra)


@attrs.frozen
class Details:
    """What a metric's optional `details(segments)` adds to the log, as JSON-like data."""

    note: str | None = None
    """A few words to show beside the score."""
    summary: Mapping[str, Any] = attrs.field(factory=dict, hash=False)
    entries: Sequence[Any] = ()
    """One value for each segment, or none at all."""
    references: Sequence[Any] = ()
    """Likewise, about each segment's references."""


def ratio(part: Any, whole: Any) -> Any:
    """`part / whole` for numbers or arrays, and 0 where `whole` is 0."""
    # Arithmetic, since no `if` works on both a number and an array.
    return part * (whole != 0) / (whole + (whole == 0))


def unversioned(signature: str) -> str:
    """A signature less its versions and its code: what must stay the same in an upgrade."""
    return re.sub(r"(?<![^|])version:[^|]*", "version:", re.sub(r"\|code:\w+", "", signature))


def tokenizers_in(signatures: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The options with which BLEU and TER cut text as they did under those signatures."""
    found = {}
    for key in signatures.keys() & {"bleu", "ter"}:
        if used := re.search(r"\|tok:([^|]+)", signatures[key]):
            tercom = "asian" if "|asian:yes" in signatures[key] else "spaces"
            found[key] = {"tokenize": tercom if used[1] == "tercom" else used[1]}
    return found
