"""ICU messages: their plurals and selects, and their quoting with apostrophes."""

import re
from collections.abc import Iterable, Sequence

import attrs

from mt_eval_harness._translate.strings.tokens import FRAME, Role, Token, gaps, tokens, woven

_DEEPEST = 20
_ARGUMENT = re.compile(r"\{\s*[\w.-]+\s*(,[^{}]*)?\}")
_SYNTAX = ("{", "}", "<", "#")
"""An apostrophe before one of these starts a quotation."""


@attrs.frozen
class Choice:
    """A plural or a select. Its branches stand between the parts of its frame."""

    start: int
    end: int
    frame: tuple[str, ...]
    branches: tuple[str, ...]

    def with_branches(self, branches: Iterable[str]) -> str:
        return "".join(map(str.__add__, self.frame, [*branches, ""]))


def choices(text: str, found: Sequence[Token]) -> list[Choice]:
    """Those that stand inside no other."""
    whole: list[Choice] = []
    frame: list[Token] = []
    depth = 0
    for token in found:
        depth += token.role is Role.OPEN
        if depth == 1 and token.role in FRAME:
            frame.append(token)
        depth -= token.role is Role.CLOSE
        if frame and not depth:
            branches = tuple(gaps(text, frame)[1:-1])
            whole.append(Choice(frame[0].start, token.end, tuple(t.text for t in frame), branches))
            frame = []
    return whole


def is_sound(found: Sequence[Token]) -> bool:
    """Whether each plural and select is closed, and has no brace astray."""
    depth = 0
    for token in found:
        depth += (token.role is Role.OPEN) - (token.role is Role.CLOSE)
        if depth > _DEEPEST or (depth and token.text in ("{", "}")):
            return False
    return not depth


def has_choice(found: Sequence[Token]) -> bool:
    return any(token.role is Role.OPEN for token in found)


def quotations(text: str) -> int:
    """How many braces ICU would take for plain text, since one apostrophe stands before them."""
    return len(re.findall(r"(?<!')(?:'')*+'[{}]", text))


def could_be_message(text: str, found: Sequence[Token]) -> bool:
    """Whether it has a placeholder of ICU's kind, and nothing that speaks for another syntax."""
    braces = [token.text for token in found if "{" in token.text and token.role is not Role.TAG]
    return bool(braces) and all(map(_ARGUMENT.fullmatch, braces)) and not quotations(text)


def unescaped(text: str) -> str:
    found = tokens(text)
    return woven([gap.replace("''", "'") for gap in gaps(text, found)], found)


def escaped(text: str, source: str) -> str:
    """With an apostrophe doubled where ICU would misread it, or everywhere if the source's are."""
    in_source = tokens(source)
    own = {token.text for token in in_source}
    found = [
        Token(t.start + 1, t.end - 1, t.text[1:-1], Role.FREE)
        if t.role is Role.QUOTED and t.text not in own
        else t
        for t in tokens(text)
    ]
    doubles_all = any("''" in gap for gap in gaps(source, in_source))
    parts = []
    for gap, end in zip(gaps(text, found), [*(token.text for token in found), ""], strict=True):
        at_risk = "'+" if doubles_all else "''+|'\\Z" if end.startswith(_SYNTAX) else "''+"
        parts += [re.sub(at_risk, r"\g<0>\g<0>", gap), end]
    return "".join(parts)
