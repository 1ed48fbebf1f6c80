"""Where a text's sentences end, and where its lines do."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from mt_eval_harness._translate.strings import icu
from mt_eval_harness._translate.strings.locales import short_code
from mt_eval_harness._translate.strings.tokens import Role, Token, gaps, tag_pairs, tokens
from mt_eval_harness.text import APOSTROPHES, pattern

# A line that was only wrapped ends in a word or a comma, and the next starts in lower case.
# A bar parts the forms of a plural in some apps.
_LINE_END = r"(?<![\p{L}\p{M},])\n|\n(?!\p{Ll})|(?= \|+ )|(?<= \|+)(?= )"
_LINE_END += (
    r"|(?=\|[\[\]{]\d)|(?<=(?:^|\|)(?:[\[\]]\d+, ?[\w*+]+[\[\]]|\{\d+\}(?=.*\||(?<=\|.*))))"
)
# An apostrophe between or after letters is a letter to us, and would open a quotation to sentencex.
_APOSTROPHE = rf"(?<=[\p{{L}}\p{{M}}])[{APOSTROPHES}]|[{APOSTROPHES}](?=\p{{Ll}})"


_SPACE_NEXT = re.compile(r"(?:<[^<>]*>)*\s")
_INITIALS = r"(?r)\b\p{L}\. ?\p{L}\.$"  # as in "10 a. m."


def lines(text: str, found: Sequence[Token]) -> list[str]:
    return _cut(text, found, [match.end() for match in pattern(_LINE_END).finditer(text)])


def sentences(text: str, found: Sequence[Token], locale: str | None) -> list[str]:
    """They join up to the text. `locale` is the text's own, for its abbreviations."""
    from sentencex import segment

    stand_ins = [(" " if t.role is Role.TAG else "X") * len(t.text) for t in found]
    shown = "".join(map(str.__add__, gaps(text, found), [*stand_ins, ""]))
    shown = pattern(_APOSTROPHE).sub("h", re.sub(r"\s", " ", shown))
    # A tag that closes stays with the sentence before it, and one that opens with the next.
    closing = re.compile(r"(?:\s*</[^<>]*>|<[^<>]*/>)*")
    ends, at = [], 0
    for piece in filter(None, map(str.strip, segment(short_code(locale), shown))):
        if (start := shown.find(piece, at)) < 0:
            continue
        at = start + len(piece)
        # With no space after it, a full stop is more often inside a name such as "Node.JS".
        is_spaced = _SPACE_NEXT.match(text, at) or not piece[-1].isascii()
        if is_spaced and not (
            pattern(_INITIALS).search(piece) and shown[at:].lstrip()[:1].islower()
        ):
            tail = closing.match(text, at)
            ends.append(tail.end() if tail else at)
    return _cut(text, found, ends)


def _cut(text: str, found: Sequence[Token], ends: Sequence[int]) -> list[str]:
    """At those of the places that are inside no token, pair of tags, plural or select."""
    whole = [(start.start, end.end) for start, end in tag_pairs(found)]
    whole += [(token.start, token.end) for token in found]
    whole += [(choice.start, choice.end) for choice in icu.choices(text, found)]
    steps = [0] * (len(text) + 2)
    for start, end in whole:
        steps[start + 1] += 1
        steps[end] -= 1
    inside = list(accumulate(steps))
    kept = [end for end in ends if not inside[end] and 0 < end < len(text)]
    return [text[start:end] for start, end in pairwise([0, *kept, len(text)])]


def rewrapped(translation: str, source: str) -> str:
    """Broken into lines at about the same places as its source. A line starts with a word."""
    if "\n" not in source:
        return translation
    hidden = {at for token in tokens(translation) for at in range(token.start, token.end)}
    spaces = pattern(r"(?<=[^\s\\]) (?=(?:<[^/<>]+>)*+[\p{L}¿¡«“(])").finditer(translation)
    places = [match.start() for match in spaces if match.start() not in hidden]
    letters = list(translation)
    first = 0  # of the places that are left
    for match in re.finditer("\n", source):
        aim = match.start() * len(translation) / len(source)
        after = bisect_left(places, aim, first)
        if near := range(max(after - 1, first), min(after + 1, len(places))):
            _, nearest = min((abs(places[n] - aim), n) for n in near)
            letters[places[nearest]], first = "\n", nearest + 1
    return "".join(letters)
