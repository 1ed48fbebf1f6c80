"""Finding placeholders, tags, URLs and the frames of ICU messages."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mt_eval_harness._translate.strings.dates import is_date_pattern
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
    CODE = auto()
    """It must come back, but an output may have such signs as letters, as it may have `."""
    ENTITY = auto()
    OPEN = auto()
    """`{n, plural, one {`, or MediaWiki's `{{PLURAL:$1|`"""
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
_ARGUMENTS = r"""\((?:[^()"]|"[^"]{0,400}+"|\((?:[^()]{0,400}+)\)){0,400}+\)"""
_INDEX = r"(?:\[\d++\])"
# The roles of reStructuredText whose content is a label that people read.
_READ_ROLE = "guilabel|menuselection|emphasis|strong|dfn"
_ROLE = r"(?::[a-z][\w.+:-]{0,40}+(?<=:)|\{[a-z][\w:-]{0,40}+\})"
_DATE_PART = r"(?:y{2,4}|Y{2,4}|M{1,4}|d{1,2}|D{1,2}|HH?|hh?|mm|ss)"
# A word with a program's signs in it, whatever the program. It runs on for as long as such a word
# can, so that no part of it is left to be translated.
_CODE_WORD = "|".join(
    [
        r"@(?:\.\w++)?:(?:\([\w.-]++\)|\{[^{}]{1,200}+\}|\w++(?:[.-]\w++)*+)",  # a linked message
        r":[\w+-]{2,60}+:(?<=[a-z1].{0,60})|:[a-z][a-z_]++",  # an icon, or an argument
        r"[$@%#][A-Za-z_]\w*+(?:(?:[.:/-]|::|->)\w++|\[[^\s\[\]]*+\])*+",
        r"--?[a-z][\w-]*+=[\w./:-]*\w|--[a-z][\w-]*+",  # an option
        r"(?:~|\.{0,2}|[A-Z]:)[/\\][\w.~-]++(?:[/\\][\w.~-]*+)++(?<!\.)",  # a path
        r"[A-Za-z_][\w.]{0,80}+(?:::\w++)*+\(\)|\w++(?:::\w++)++",
        # With one underscore and a capital it is a menu's label: Prefere_nces.
        r"(?:[a-z\d]{2,}+|[A-Z\d]{2,}+|[A-Za-z\d]++_[A-Za-z\d]++)_\w{2,}+(?:[./-]\w++)*+",
        r"(?:[\w-]++/)*+[a-z][a-z\d-]++(?:\.[a-z][a-z\d]++)++",  # a file's or a setting's name
        r"\|\w[\w-]*+\|",
        rf"{_DATE_PART}(?:[-/.:]{_DATE_PART})++",
    ]
)
_LOCAL = rf"(?:{LETTER}|[_.+%-])"
_PATTERNS = [
    (
        Role.OPEN,
        r"\{\s*+[\w.-]++\s*+,\s*+(?:plural|selectordinal|select)\s*+,"
        rf"(?:\s*+offset:\s*+\d++)?{_BRANCH}",
    ),
    (Role.OPEN, r"\{\{(?i:plural|gender):[^|{}]{0,80}+\|(?:\d++=)?"),
    (Role.ORDERED, rf"{_ROLE}?(?<!\w)`(?=[^`<>]{{1,400}}+<[^`<>]++>`)|(?<= )<[^`<>\s]++>`_{{0,2}}"),
    (Role.ORDERED, rf":(?:{_READ_ROLE}):`(?=[^`]++`)|`(?<=:(?:{_READ_ROLE}):`[^`]{{1,400}}`)"),
    (
        Role.CODE,
        rf"(?:{_ROLE}|(?<![\w`]))(?P<ticks>`{{1,3}}+)[^`]{{1,2000}}+(?P=ticks)(?:_{{1,2}}+|(?![\w`]))"
        r"|\.\. (?:_[^:\n]{1,200}+:|[\w-]++::)|\[[#*]?\w*+\]_(?!\w)",
    ),
    (Role.ORDERED, r"\[\[[^\[\]|]{1,400}+\|(?=[^\[\]]++\]\])|\]\](?<=\[\[[^\[\]]{1,800}\]\])"),
    (Role.CODE, r"\[\[[^\[\]|]{1,400}+\]\]"),  # a wiki's link, with and without a label
    (
        Role.ORDERED,
        r"(?<![^|])[\[\]]-?(?:\d++|\*|Inf), ?(?:\d++|\*|\+?Inf)[\[\]]",
    ),  # a form's range
    (Role.QUOTED, r"(?<!')'(?:\{[^{}'\n]{0,200}+\}|[{}]{1,9}+|#)'(?!')"),
    (Role.ORDERED, rf"(?=\{{(?:[:!}}%]|\{{~?\s*+(?:[#/^<%]|else\b|end\b|if\b))){_BRACES}"),
    (Role.FREE, rf"[$%#]?{_BRACES}|⟦[^⟦⟧]*+⟧|\$\w++\$|(?<!\w)[$@][a-z]\w*+{_ARGUMENTS}"),
    (Role.FREE, rf"%[-+#0]{{0,5}}+(?:[\d.*]*+{_INDEX})++[\d.*]*+[A-Za-z]|%L\d++|%\d++![\w.#*]++!"),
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
        rf"|(?<![\w$@#%/\\.-]|\p{{M}}|(?<=\w):)(?:{_CODE_WORD})(?!\w)|(?<![\w$])\$[A-Za-z_]\w*+"
        r"|(?<=\w):\w++(?:-\w++)++:|\\[a-z]++(?=\{)|\\[nrt]|\|++",
    ),
    (Role.DOUBTFUL, f"(?i:{MARKER.removeprefix('(?i)')})"),
]
_IN_BRANCH = [(Role.NEXT, rf"\}}{_BRANCH}"), (Role.CLOSE, r"\}\s*+\}"), (Role.FREE, "#")]
_IN_WIKI_BRANCH = [(Role.NEXT, r"\|(?:\d++=)?"), (Role.CLOSE, r"\}\}")]
_ALL = [*_IN_WIKI_BRANCH, *_IN_BRANCH, *_PATTERNS]
_ROLES = {f"p{n}": role for n, (role, _) in enumerate(_ALL)}
_OUTSIDE, _WITHIN, _WITHIN_WIKI = (
    "|".join(f"(?P<p{_ALL.index(own)}>{own[1]})" for own in [*first, *_PATTERNS])
    for first in ([], _IN_BRANCH, _IN_WIKI_BRANCH)
)
_MAY_HOLD_ONE = re.compile(  # it starts with one class, since a search for that is fastest
    r"[{}%$<&\]⟦@#|`_\\\x1b:./(zZ-](?:(?<![:./(zZ-])|(?<=[:./])\S|(?<=\()\)|(?<=-)[-a-zMDY]|[xX]\d)"
)


def tokens(text: str, in_branch: bool = False) -> list[Token]:
    """In order. `in_branch` says that the text is from inside an ICU message, where # counts."""
    if is_date_pattern(text):
        return [Token(0, len(text), text, Role.CODE)]
    found: list[Token] = []
    if not _MAY_HOLD_ONE.search(text):
        return found
    states, at = [_WITHIN if in_branch else _OUTSIDE], 0
    has_first = in_branch or re.search(r"\$1(?![.,]?\d)", text)
    while match := pattern(states[-1]).search(text, at):
        role, at = _ROLES[str(match.lastgroup)], match.end()
        if role in (Role.NEXT, Role.CLOSE) and len(states) == 1:
            found.append(Token(match.start(), at := match.start() + 1, "}", Role.ORDERED))
        elif has_first or not match["dollar"]:  # with no $1, $5 is money
            if role is Role.OPEN:
                states.append(_WITHIN_WIKI if match[0].startswith("{{") else _WITHIN)
            elif role is Role.CLOSE:
                states.pop()
            found.append(Token(*match.span(), match[0], role))
    return found


def hidden_text(found: Sequence[Token]) -> Token | None:
    """One that holds words for people, in a syntax whose parts are not known here."""
    choice = r"(?s)\{.*(?:,\s*choice\s*,|->\s*\*?\[|(?<=\S)\|(?:\w+=)?\p{L}+ \p{L})"
    return next((t for t in found if t.role is Role.FREE and pattern(choice).match(t.text)), None)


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
