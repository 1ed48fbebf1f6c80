"""All the examples and terms at once: how much fits, and how a provider is asked to cache it."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import attrs

from mt_eval_harness.files import hash_value
from mt_eval_harness.hints import Hint

END = "\n\nThat is all of the material."
_HEADINGS = {
    "term": "A dictionary. Inflect its words as the sentence needs:",
    "example": "Sentences with their translations. Follow their words, grammar and spelling:",
}


@attrs.frozen(slots=False, eq=False)
class Material:
    lines: Mapping[str, Sequence[str]]
    """By kind."""

    @classmethod
    def of(cls, hints: Sequence[Hint]) -> "Material":
        lines: dict[str, list[str]] = {}
        for hint in hints:
            kind = "term" if hint.data.get("kind") == "term" else "example"
            lines.setdefault(kind, []).extend(hint.data.get("lines") or hint.text.splitlines())
        return cls(lines)

    @cached_property
    def key(self) -> str:
        return hash_value([_HEADINGS, self.lines])

    @cached_property
    def _ends(self) -> dict[str, list[int]]:
        sizes = {kind: [len(line.encode()) + 1 for line in own] for kind, own in self.lines.items()}
        return {kind: list(accumulate(own, initial=0)) for kind, own in sizes.items()}

    def fitting(self, room: float) -> dict[str, int]:
        """How many lines of each kind fit in so many bytes.

        Examples go first, since looking a word up loses less than choosing examples does.
        """
        counts = {}
        for kind in sorted(self.lines, key=lambda kind: kind != "example"):
            counts[kind] = bisect_right(self._ends[kind], max(room, 0)) - 1
            room -= self._ends[kind][counts[kind]]
        return counts

    def left_out(self, room: float) -> int:
        return sum(map(len, self.lines.values())) - sum(self.fitting(room).values())

    def text(self, room: float) -> str:
        counts = self.fitting(room)
        parts = [
            "\n".join([heading, *self.lines[kind][: counts[kind]]])
            for kind, heading in _HEADINGS.items()
            if counts.get(kind)
        ]
        return "\n\n".join(parts) + END if parts else ""


def opening(body: Mapping[str, Any]) -> str:
    """The start of a request that a provider can cache: up to the end of any material."""
    start, end, _ = str(body["messages"][0]["content"]).rpartition(END)
    return start + end


def marked(body: dict[str, Any]) -> dict[str, Any]:
    """For the providers that cache only on request."""
    first, *others = body["messages"]
    if not (start := opening(body)):
        return body
    parts: list[object] = [{"type": "text", "text": start, "cache_control": {"type": "ephemeral"}}]
    parts += [{"type": "text", "text": first["content"].removeprefix(start)}]
    return body | {"messages": [first | {"content": parts}, *others]}
