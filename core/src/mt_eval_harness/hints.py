"""What a stage tells the method about one entry."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import attrs

__all__ = ["KINDS", "Hint", "draft", "material", "with_hints", "with_note"]

KINDS = ("instruction", "term", "example", "draft", "feedback", "material")


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


@attrs.frozen
class Hint:
    """`text` says it in words, for a model; `data` says it in fields, for a program."""

    kind: str = attrs.field(validator=attrs.validators.in_(KINDS))
    text: str = attrs.field(validator=attrs.validators.instance_of(str))
    data: Mapping[str, Any] = attrs.field(factory=dict, converter=_frozen, hash=False)


def with_hints(entry: Mapping[str, Any], *hints: Hint) -> dict[str, Any]:
    """A copy of the entry with these hints after those it already has."""
    return {**entry, "hints": [*entry.get("hints", ()), *hints]}


def draft(text: str) -> Hint:
    """An earlier translation, for the method to improve."""
    return Hint("draft", text, {"text": text})


def material(kind: str, lines: Sequence[str]) -> Hint:
    """All the examples or terms there are, for every entry alike.

    An entry's own hint that only repeats one of the lines gives that `line` in its data.
    """
    return Hint("material", "\n".join(lines), {"kind": kind, "lines": lines})


def with_note(result: Mapping[str, Any], stage: str, note: Any) -> dict[str, Any]:
    """A copy of the result, with what a stage did under the stage's name in its `metadata`."""
    return {**result, "metadata": {**(result.get("metadata") or {}), stage: note}}
