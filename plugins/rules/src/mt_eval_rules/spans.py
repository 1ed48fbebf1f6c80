"""Find what must not be translated."""

from collections.abc import Iterator

import attrs

from mt_eval_harness.text import pattern
from mt_eval_rules.edits import Span
from mt_eval_rules.patterns import LETTER, Pattern

MARKER = r"(?i)ZX(\d{1,6})X"
"""One word with a digit: a statistical model copies it, and it has no punctuation to lose."""
ICU = "message syntax"

_PRINTF = (
    r"(?<!\d)%(?:\([^()\s]+\)|\d+\$)?[-+#0]*+(?:\d++|\*)?(?:\.\d++)?(?:hh?|ll?|z)?"
    r"[sdifuoxXeEgGcr@%]"
)
_TAG = r"""</?(?:[A-Za-z][\w:.-]*+|\d++)(?:\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?/?>|&#?\w++;"""
_URL = (
    r"(?i)(?<![a-z0-9])(?:[a-z][a-z0-9+]{1,15}://|www\.)"
    r"(?:\([^\s()<>]*+\)|\[[^\s\[\]<>]*+\]|[^\s()\[\]<>\"«»“”\u3000-\u303f\uff00-\uff65])+"
    r"(?<![.,;:!?'’…।؟،])"
)
_LOCAL = rf"(?:{LETTER}|[_.+%-])"
KINDS = {
    "placeholders": ("placeholder", f"{_PRINTF}|{_TAG}"),
    "numbers": (
        "number",
        rf"(?<!{LETTER}|\d[.,]?)\d++(?:[.,:/٫٬]\d++|[ \u00a0\u202f]\d{{3}}(?!\d))*+(?!{LETTER})",
    ),
    "urls": ("URL", _URL),
    "emails": (
        "e-mail address",
        rf"(?<!{_LOCAL}){_LOCAL}++@(?:{LETTER}|-)++(?:\.(?:{LETTER}|-)++)+",
    ),
}
"""For each built-in kind, what a model is told that it is, and its pattern."""

_BRANCH = r"\s*+=?[\w-]++\s*+\{"
_BRACES = (
    r"(?P<open>\{\s*+[\w.]++\s*+,\s*+(?:plural|selectordinal|select)\s*+,"
    rf"(?:\s*+offset:\s*+\d++)?{_BRANCH})"
    r"|(?P<plain>\{\{[^{}]*+\}\}|[$%]?\{\s*+[\w.\[\]$-]*+\s*+(?:[,:!][^{}]*+)?\})"
)
_IN_BRANCH = rf"{_BRACES}|(?P<next>\}}{_BRANCH})|(?P<close>\}}\s*+\}})|(?P<count>#)"


@attrs.frozen
class Finder:
    """`patterns` pairs each pattern with the kind of span that it finds."""

    patterns: tuple[tuple[str, Pattern], ...]
    braces: bool

    def find(self, text: str) -> list[Span]:
        """In order, with spans that overlap or meet joined into one."""
        found = list(_braces(text)) if self.braces else []
        for kind, own in self.patterns:
            found += [Span(*match.span(), kind) for match in own.matches(text) if match[0]]
        # Text that looks like a marker is hidden too, so every marker that comes back is ours.
        found += [Span(*match.span(), "code") for match in pattern(MARKER).finditer(text)]
        joined: list[Span] = []
        for span in sorted(found, key=lambda span: (span.start, -span.end)):
            if joined and span.start <= joined[-1].end:
                last = joined.pop()
                kind = ICU if span.kind == ICU else last.kind
                joined.append(Span(last.start, max(last.end, span.end), kind))
            else:
                joined.append(span)
        return joined


def _braces(text: str) -> Iterator[Span]:
    """Placeholders in braces, and the frame of an ICU message, whose branches are translated."""
    depth = position = 0
    while match := pattern(_IN_BRANCH if depth else _BRACES).search(text, position):
        depth += (match.lastgroup == "open") - (match.lastgroup == "close")
        position = match.end()
        yield Span(*match.span(), "placeholder" if match.lastgroup in ("plain", "count") else ICU)
