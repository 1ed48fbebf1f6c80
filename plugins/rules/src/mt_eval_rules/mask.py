"""Hide protected spans behind markers, and bring them back."""

from collections import Counter
from collections.abc import Sequence

import attrs

from mt_eval_harness.text import pattern
from mt_eval_rules.edits import Edit, Span, apply, shift
from mt_eval_rules.patterns import LETTER
from mt_eval_rules.spans import ICU, MARKER, Finder


@attrs.frozen
class Hidden:
    """`left` and `right` are the spaces added to part the marker from a word that it touched."""

    text: str
    kind: str
    left: str
    right: str


@attrs.frozen
class Faults:
    """Markers that did not come back as they went in."""

    missing: list[str]
    surplus: list[str]
    misplaced: list[str]

    def __bool__(self) -> bool:
        return bool(self.missing or self.surplus or self.misplaced)

    def describe(self, hidden: dict[str, Hidden] | None = None) -> str:
        """With `hidden`, in terms of the spans themselves, for a person."""
        names = {marker: repr(span.text) for marker, span in (hidden or {}).items()}
        lists = {"missing": self.missing, "too many": self.surplus, "out of order": self.misplaced}
        return "; ".join(
            f"{what}: {', '.join(names.get(marker, marker) for marker in markers)}"
            for what, markers in lists.items()
            if markers
        )


class Mask:
    """One source's spans. `text` is the source after `edits`, which put in the markers."""

    def __init__(self, source: str, spans: Sequence[Span], finder: Finder) -> None:
        self._finder = finder
        self.hidden: dict[str, Hidden] = {}
        self.edits = []
        for number, span in enumerate(spans, 1):
            left = _space(source[max(span.start - 1, 0) : span.start])
            right = _space(source[span.end : span.end + 1])
            marker = _marker(number)
            self.hidden[marker] = Hidden(source[span.start : span.end], span.kind, left, right)
            self.edits.append(Edit(span.start, span.end, left + marker + right))
        self.text = apply(source, self.edits)

    def hide(self, text: str, marked: bool = False) -> str:
        """Put markers for the spans that a translation spells out. A `marked` one has some."""
        if not self.hidden:
            return text
        present = _markers(text) if marked else []
        if marked:  # blanked, so that they are not taken for text that looks like a marker
            visible = pattern(MARKER).sub(lambda match: " " * len(match[0]), text)
        edits = []
        for span in self._finder.find(visible if marked else text):
            own = [m for m, h in self.hidden.items() if h.text == text[span.start : span.end]]
            if own:
                marker = next((marker for marker in own if marker not in present), own[0])
                present.append(marker)
                hidden = self.hidden[marker]
                edits.append(Edit(span.start, span.end, hidden.left + marker + hidden.right))
        return apply(text, edits)

    def faults(self, output: str) -> Faults:
        counts = Counter(found := _markers(output))
        missing = [marker for marker in self.hidden if not counts[marker]]
        surplus = [marker for marker, n in counts.items() if n > (marker in self.hidden)]
        frame = [marker for marker, hidden in self.hidden.items() if hidden.kind == ICU]
        in_order = missing or surplus or [marker for marker in found if marker in frame] == frame
        return Faults(missing, surplus, [] if in_order else frame)

    def restore(self, output: str) -> tuple[str, list[Span]]:
        """The output with its spans back, and where they are."""
        edits: list[Edit] = []
        spans = []
        for match in pattern(MARKER).finditer(output):
            if hidden := self.hidden.get(_marker(int(match[1]))):
                start, end = match.span()
                if output.endswith(hidden.left, edits[-1].end if edits else 0, start):
                    start -= len(hidden.left)
                if output.startswith(hidden.right, end):
                    end += len(hidden.right)
                at = start + shift(start, edits)
                spans.append(Span(at, at + len(hidden.text), hidden.kind))
                edits.append(Edit(start, end, hidden.text))
        return apply(output, edits), spans


def _marker(number: int) -> str:
    return f"ZX{number}X"


def _markers(text: str) -> list[str]:
    """A model may change a marker's case, or the script of its digits."""
    return [_marker(int(number)) for number in pattern(MARKER).findall(text)]


def _space(neighbour: str) -> str:
    return " " if pattern(LETTER).match(neighbour) else ""
