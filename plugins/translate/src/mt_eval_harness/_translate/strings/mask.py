"""Hiding spans behind markers, and bringing them back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from mt_eval_harness._translate.strings.mismatch import described, mismatch
from mt_eval_harness._translate.strings.tokens import FRAME, LETTER, MARKER, Role, Token, tokens
from mt_eval_harness.hints import Hint, draft
from mt_eval_harness.text import pattern, spliced

INSTRUCTION = (
    "Each of these markers stands for text that will be put back later. Copy each into the "
    "translation exactly once, unchanged, where that text belongs:"
)
_SYNTAX, _URL = "message syntax", "URL"


@attrs.frozen
class Span:
    """A stretch of a text that is not to be translated. A model is told its `kind`."""

    start: int
    end: int
    kind: str


class _Hidden(NamedTuple):
    """`before` and `after` are the characters beside it in the source."""

    text: str
    kind: str
    before: str
    after: str
    is_ordered: bool

    @property
    def left(self) -> str:
        """The space added to part the marker from a word that it touched."""
        return _space(self.before)

    @property
    def right(self) -> str:
        return _space(self.after)


def protect(text: str, spans: Iterable[Span] | None = None) -> "Protected":
    """The text with a marker for each placeholder, tag and URL; or else for each of `spans`."""
    found = tokens(text)
    if spans is None:
        return Protected(text, spans_of(found), is_strict=True)
    spans = list(spans)
    sure = [token for token in found if token.role not in (Role.DOUBTFUL, Role.URL)]
    covered = (any(s.start <= t.start and t.end <= s.end for s in spans) for t in sure)
    return Protected(text, spans, is_strict=bool(sure) and all(covered))


def spans_of(found: Iterable[Token]) -> list[Span]:
    kinds = {
        Role.URL: _URL,
        Role.DOUBTFUL: "code",
        Role.CODE: "code",
        **dict.fromkeys(FRAME, _SYNTAX),
    }
    return [Span(token.start, token.end, kinds.get(token.role, "placeholder")) for token in found]


class Protected:
    """A source as a method is to see it. `protect` makes one."""

    text: str
    """The source with its markers."""
    spans: tuple[Span, ...]
    """What was to be hidden. Spans that overlap or meet share a marker."""
    replacements: dict[Span, str]
    """Each marker with any spaces added around it, by the stretch that it stands for."""

    def __init__(self, source: str, spans: Sequence[Span], is_strict: bool) -> None:
        self._source, self._is_strict = source, is_strict
        self._hidden: dict[str, _Hidden] = {}
        self.spans, self.replacements = tuple(spans), {}
        # Text that looks like a marker is hidden too, so every marker that comes back is ours.
        alike = [Span(*match.span(), "code") for match in pattern(MARKER).finditer(source)]
        for number, span in enumerate(_joined([*spans, *alike]), 1):
            text = source[span.start : span.end]
            beside = source[max(span.start - 1, 0) : span.start], source[span.end : span.end + 1]
            is_ordered = span.kind == _SYNTAX or any(t.role is Role.ORDERED for t in tokens(text))
            hidden = self._hidden[_marker(number)] = _Hidden(text, span.kind, *beside, is_ordered)
            self.replacements[span] = hidden.left + _marker(number) + hidden.right
        self.text = _replaced(source, self.replacements.items())

    def hints(self) -> list[Hint]:
        """What a model should be told of the markers."""
        kinds = ", ".join(f"{marker} ({hidden.kind})" for marker, hidden in self._hidden.items())
        return [Hint("instruction", f"{INSTRUCTION} {kinds}.")] if kinds else []

    def hide(self, translation: str) -> str:
        """Put markers for the spans in a translation that was made without them."""
        return self._hide(translation, translation, Counter())

    def fault(self, output: str) -> str | None:
        """Why the translation of `text` cannot be used, for a person; None if it can."""
        faults = self._faults(self._marked(output))
        names = {marker: hidden.text for marker, hidden in self._hidden.items()}
        if problem := described({k: [names.get(m, m) for m in v] for k, v in faults.items()}):
            return problem
        return mismatch(self._source, self.restore(output)[0]) if self._is_strict else None

    def feedback(self, output: str, attempt: int) -> list[Hint]:
        """For a retry. The attempt's number makes it a new request, which no cache replays."""
        faults = self._faults(output := self._marked(output))
        lists = [f"{what}: {', '.join(markers)}" for what, markers in faults.items() if markers]
        problem = "; ".join(lists) or "keep their order, and put no code of your own beside them"
        text = (
            f"Attempt {attempt} got the markers wrong ({problem}). Use each marker of the source "
            "exactly once, and no other."
        )
        return [draft(output), Hint("feedback", text, {"missing_spans": faults["missing"]})]

    def restore(self, output: str) -> tuple[str, list[Span]]:
        """The output with its spans back, and where they are."""
        output = self._marked(output)
        parts, spans, done, size = [], [], 0, 0
        for match in pattern(MARKER).finditer(output):
            if hidden := self._hidden.get(_marker(int(match[1]))):
                before = output[done : match.start()].removesuffix(hidden.left)
                done = match.end() + len(hidden.right) * output.startswith(" ", match.end())
                # An affix may touch a placeholder, but it would become part of an address.
                apart = " " * (hidden.kind == _URL)
                before += apart * (before[-1:].isalnum() and not hidden.before.isalnum())
                after = apart * (output[done : done + 1].isalnum() and not hidden.after.isalnum())
                start = size + len(before)
                spans.append(Span(start, start + len(hidden.text), hidden.kind))
                parts.append(before + hidden.text + after)
                size += len(parts[-1])
        return "".join(parts) + output[done:], spans

    def _marked(self, output: str) -> str:
        """A model may spell out some spans, and keep the markers of the others."""
        visible = pattern(MARKER).sub(lambda match: "\0" * len(match[0]), output)
        return self._hide(output, visible, Counter(_markers(output)))

    def _hide(self, text: str, visible: str, present: Counter[str]) -> str:
        by_text: dict[str, list[str]] = {}
        for marker, hidden in self._hidden.items():
            if not (present[marker] and hidden.text in self.text):  # there it was plain text
                by_text.setdefault(hidden.text, []).append(marker)
        if not (by_text := {own: markers for own, markers in by_text.items() if own in visible}):
            return text
        found = []
        for match in re.finditer(_any_of(by_text), visible):
            if not _is_part_of_word(visible, *match.span()):
                own = by_text[match[0]]
                present[marker := next((m for m in own if not present[m]), own[0])] += 1
                hidden = self._hidden[marker]
                found.append((Span(*match.span(), ""), hidden.left + marker + hidden.right))
        return _replaced(text, found)

    def _faults(self, output: str) -> dict[str, list[str]]:
        counts = Counter(found := _markers(output))
        missing = [marker for marker in self._hidden if not counts[marker]]
        surplus = [marker for marker, n in counts.items() if n > (marker in self._hidden)]
        ordered = dict.fromkeys(m for m, hidden in self._hidden.items() if hidden.is_ordered)
        in_order = missing or surplus or [m for m in found if m in ordered] == list(ordered)
        return {
            "missing": missing,
            "too many": surplus,
            "out of order": [] if in_order else [*ordered],
        }


def _joined(spans: Iterable[Span]) -> Iterator[Span]:
    last = None
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if last and span.start <= last.end:
            kind = _SYNTAX if span.kind == _SYNTAX else last.kind
            last = Span(last.start, max(last.end, span.end), kind)
            continue
        if last:
            yield last
        last = span
    if last:
        yield last


def _replaced(text: str, replacements: Iterable[tuple[Span, str]]) -> str:
    return spliced(text, ((span.start, span.end, new) for span, new in replacements))


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))


def _is_part_of_word(text: str, start: int, end: int) -> bool:
    """As "Ana" is in "Anatole", and "12" in "12.5". An affix may touch `%s`."""
    joint = pattern(rf"(?<={LETTER}){LETTER}|(?<=\d)[.,]\d|(?<=\d[.,])\d")
    return bool(joint.match(text, start) or (text[start] != "%" and joint.match(text, end)))


def _marker(number: int) -> str:
    return f"ZX{number}X"


def _markers(text: str) -> list[str]:
    """A model may change a marker's case, or the script of its digits."""
    return [_marker(int(number)) for number in pattern(MARKER).findall(text)]


def _space(neighbour: str) -> str:
    return " " if pattern(LETTER).match(neighbour) else ""
