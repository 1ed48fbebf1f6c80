"""Finding placeholders, tags, URLs and the frames of ICU messages."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mt_eval_harness.text import UNSPACED_CLASS, pattern

MARKER = r"(?i)ZX(\d{1,6})X"
"""One word with a digit: a statistical model copies it, and it has no punctuation to lose."""
LETTER = rf"(?:(?![ー{UNSPACED_CLASS}])[\p{{L}}\p{{M}}\p{{N}}])"
"""Part of a word, in a script that puts spaces between words."""


class Role(Enum):
    FREE = auto()
    """It may move."""
    ORDERED = auto()
    """It is known by its position, as `%s` is."""
    QUOTED = auto()
    """`'{name}'`: plain text to ICU, and a placeholder between quotes to everything else."""
    TAG = auto()
    URL = auto()
    DOUBTFUL = auto()
    """It may be ordinary text, as `$1` may be money."""
    ENTITY = auto()
    OPEN = auto()
    """`{n, plural, one {`"""
    NEXT = auto()
    """`} other {`"""
    CLOSE = auto()
    """`}}`"""


FRAME = (Role.OPEN, Role.NEXT, Role.CLOSE)


class Token(NamedTuple):
    start: int
    end: int
    text: str
    role: Role


# Every repeat that may run on without a match is bounded, so that the search takes linear time.
_BRANCH = r"\s*+=?[\w.-]++\s*+\{"
_INSIDE = r"[^{}]{1,400}+"
_BRACES = rf"\{{(?:{_INSIDE}|\{{(?:{_INSIDE}|\{{(?:{_INSIDE})?\}}){{0,9}}+\}}){{0,19}}+\}}"
# No space flag, which would find "% s" in "100% sure".
_WIDTH = r"(?:\d{1,9}+|\*)?(?:\.(?:\d{1,9}+|\*))?"
_FORMAT = rf"[-+#0]{{0,5}}+{_WIDTH}(?:(?:hh?|ll?|[zjqL]|I64)[diuoxXf]|[tT][A-Za-z]|[A-Za-z@])"
_GROUPED = rf"[-+0]?[,']{_WIDTH}l{{0,2}}[dfu]"
_ATTRIBUTES = r"""(?:\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?"""
# "<no title>" is a label, but "<input disabled>" is a tag.
_LABEL = (
    r"<(?!(?:a|audio|button|details|div|input|li|ol|option|p|select|span|t[dhr]|video)\s)"
    r"\p{L}++(?: \p{L}++)++>"
)
_LOCAL = rf"(?:{LETTER}|[_.+%-])"
_PATTERNS = [
    (
        Role.OPEN,
        r"\{\s*+[\w.-]++\s*+,\s*+(?:plural|selectordinal|select)\s*+,"
        rf"(?:\s*+offset:\s*+\d++)?{_BRANCH}",
    ),
    (Role.QUOTED, r"(?<!')'(?:\{[^{}'\n]{0,200}+\}|[{}]{1,9}+|#)'(?!')"),
    (Role.ORDERED, rf"(?=\{{(?:[:!}}%]|\{{~?\s*+(?:[#/^<%]|else\b|end\b|if\b))){_BRACES}"),
    (Role.FREE, rf"[$%#]?{_BRACES}|⟦[^⟦⟧]*+⟧|\$\w++\$|\$t\([^()]*+\)"),
    (Role.FREE, rf"%%|%#@\w++@|%[A-Za-z_]\w{{2,}}+%(?![%\w(@])|%<\w++>(?:{_FORMAT})?"),
    (Role.FREE, rf"%(?:\([^()\s]++\)|\d++\$)(?:{_FORMAT}|{_GROUPED})|<%[=#\s-][^%]{{1,400}}+%>"),
    # After a number, "%" is a percentage if a word follows, as in "20%off".
    (Role.ORDERED, rf"(?<!\d)%(?:{_FORMAT}|{_GROUPED})|%{_FORMAT}(?!{LETTER}|['’])"),
    (Role.ORDERED, rf"</?%{_FORMAT}>|[{{}}]"),
    (
        Role.FREE,
        r"<!--(?:(?!<!--)(?s:.))*?-->"
        rf"|<(?P<verbatim>code|pre|kbd|script|style|xliff:g){_ATTRIBUTES}>"
        r"(?:(?!<(?P=verbatim)\b)(?s:.))*?</(?P=verbatim)>",
    ),
    (Role.ORDERED, r"!?\[(?=[^\[\]]{0,400}+\]\([^()\s]++\))|\]\([^()\s]++\)"),  # a Markdown link
    (Role.TAG, rf"(?!{_LABEL})</?(?:[A-Za-z][\w:.-]*+|\d++){_ATTRIBUTES}/?>"),
    (Role.ORDERED, r"\x1b\[[\d;]*+[A-Za-z]"),  # a terminal's colours
    (Role.ENTITY, r"&[#\w]\w++;"),
    (
        Role.URL,
        r"(?i:(?<![a-z0-9])(?:[a-z][a-z0-9+]{1,15}://|www\.|mailto:)"
        r"(?:\([^\s()<>]*+\)|\[[^\s\[\]<>]*+\]|\{\{?\w++\}\}?"
        r"|[^\s()\[\]{}<>\"«»“”\u3000-\u303f\uff00-\uff65])+"
        r"(?<![.,;:!?'’…।؟،᙮]))",
    ),
    (
        Role.DOUBTFUL,
        rf"(?<!{_LOCAL}){_LOCAL}++@(?:{LETTER}|-)++(?:\.(?:{LETTER}|-)++)+"
        r"|(?:%|(?P<dollar>\$))[1-9](?![.,]?\d)"
        r"|(?<![\w$])\$[A-Za-z_]\w*+|(?<!\S)(?:@:\w++(?:\.\w++)*+|:[a-z][a-z_]++:?)|(?<= )\|(?= )",
    ),
    (Role.DOUBTFUL, f"(?i:{MARKER.removeprefix('(?i)')})"),
]
_IN_BRANCH = [(Role.NEXT, rf"\}}{_BRANCH}"), (Role.CLOSE, r"\}\s*+\}"), (Role.FREE, "#")]
_ROLES = {f"p{n}": role for n, (role, _) in enumerate(_IN_BRANCH + _PATTERNS)}
_GROUPS = [f"(?P<p{n}>{source})" for n, (_, source) in enumerate(_IN_BRANCH + _PATTERNS)]
_OUTSIDE, _WITHIN = "|".join(_GROUPS[len(_IN_BRANCH) :]), "|".join(_GROUPS)
_MAY_HOLD_ONE = re.compile(  # it starts with one class, since a search for that is fastest
    r"[{}%$<&\]⟦@#|\x1b:wWzZ](?:(?<![:wWzZ])|(?<=:)[/a-z]|(?<=[wW])\.|[xX]\d)"
)


def tokens(text: str, in_branch: bool = False) -> list[Token]:
    """In order. `in_branch` says that the text is from inside an ICU message, where # counts."""
    found: list[Token] = []
    if not _MAY_HOLD_ONE.search(text):
        return found
    depth = at = 0
    has_first = re.search(r"\$1(?![.,]?\d)", text)
    while match := pattern(_WITHIN if depth or in_branch else _OUTSIDE).search(text, at):
        role, at = _ROLES[str(match.lastgroup)], match.end()
        if role in (Role.NEXT, Role.CLOSE) and not depth:
            found.append(Token(match.start(), at := match.start() + 1, "}", Role.ORDERED))
        elif has_first or not match["dollar"]:  # with no $1, $5 is money
            depth += (role is Role.OPEN) - (role is Role.CLOSE)
            found.append(Token(*match.span(), match[0], role))
    return found


def gaps(text: str, found: Sequence[Token]) -> list[str]:
    """The text before, between and after the tokens."""
    starts, ends = [0, *(token.end for token in found)], [*(t.start for t in found), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def woven(own: Sequence[str], found: Sequence[Token]) -> str:
    """The text again, with `own` for its gaps."""
    return "".join(map(str.__add__, own, [*(token.text for token in found), ""]))


def letters_outside(text: str, found: Sequence[Token]) -> int:
    return sum(map(str.isalpha, "".join(gaps(text, found))))


def tag_pairs(found: Sequence[Token]) -> Iterator[tuple[Token, Token]]:
    """Each closing tag, with the latest tag of its name that was still open."""
    waiting: dict[str, list[Token]] = {}
    for token in found:
        if token.role is Role.TAG and not token.text.endswith("/>"):
            name = re.split(r"[\s>]", token.text.lstrip("</"), maxsplit=1)[0].lower()
            if not token.text.startswith("</"):
                waiting.setdefault(name, []).append(token)
            elif waiting.get(name):
                yield waiting[name].pop(), token
