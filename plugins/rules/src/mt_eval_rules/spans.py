"""Find what must not be translated."""

import attrs

from mt_eval_harness.placeholders import Span, protect
from mt_eval_rules.patterns import LETTER, Pattern

_LOCAL = rf"(?:{LETTER}|[_.+%-])"
KINDS = {
    "numbers": (
        "number",
        rf"(?<!{LETTER}|\d[.,]?)\d++(?:[.,:/٫٬]\d++|[ \u00a0\u202f]\d{{3}}(?!\d))*+(?!{LETTER})",
    ),
    "emails": (
        "e-mail address",
        rf"(?<!{_LOCAL}){_LOCAL}++@(?:{LETTER}|-)++(?:\.(?:{LETTER}|-)++)+",
    ),
}
"""For each kind of our own, what a model is told that it is, and its pattern."""
CORE_KINDS = {"placeholders": ("placeholder", "message syntax"), "urls": ("URL",)}
"""For each kind that core finds, what it calls the spans."""


@attrs.frozen
class Finder:
    """`patterns` pairs each pattern with the kind of span that it finds."""

    patterns: tuple[tuple[str, Pattern], ...]
    core_kinds: tuple[str, ...]

    def find(self, text: str) -> list[Span]:
        """In order, with spans that overlap or meet joined into one."""
        found = [
            span
            for span in protect(text).spans
            if span.kind in self.core_kinds
            or ("placeholder" in self.core_kinds and _holds_placeholder(span, text))
        ]
        for kind, own in self.patterns:
            found += [Span(*match.span(), kind) for match in own.matches(text) if match[0]]
        return list(protect(text, found).replacements)


def _holds_placeholder(span: Span, text: str) -> bool:
    return span.kind == "URL" and any(sign in text[span.start : span.end] for sign in "{%")
