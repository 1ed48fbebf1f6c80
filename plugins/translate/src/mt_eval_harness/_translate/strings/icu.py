"""ICU messages: their plurals and selects, and their quoting with apostrophes."""

import re
from collections.abc import Iterable, Sequence

import attrs

from mt_eval_harness._translate.strings.plurals import Plurals
from mt_eval_harness._translate.strings.tokens import FRAME, Role, Token, gaps, tokens, woven

_DEEPEST = 20
_ARGUMENT = re.compile(r"\{\s*[\w.-]+\s*(,[^{}]*)?\}")
_KEY = r"(=?[\w.-]+)\s*\{$"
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


def has_icu_choice(found: Sequence[Token]) -> bool:
    return any(token.role is Role.OPEN and token.text[1] != "{" for token in found)


def shows_icu(text: str, found: Sequence[Token]) -> bool:
    """Whether it has what only a message of ICU's has."""
    is_typed = any(re.match(r"\{\s*\w+\s*,\s*(number|date|time)\b", t.text) for t in found)
    is_doubled = any(re.search(r"\w''|''\w", gap) for gap in gaps(text, found))
    return has_icu_choice(found) or is_typed or (is_doubled and could_be_message(text, found))


def shows_another_syntax(text: str, found: Sequence[Token]) -> bool:
    sure = [token.text for token in found if token.role is not Role.DOUBTFUL]
    return (
        any(own.startswith(("{{", "$t(", "%", "${")) for own in sure)
        or any(token.text.startswith(("@:", "@.")) for token in found)
        or (bool(quotations(text)) and not any(token.role is Role.QUOTED for token in found))
    )


def quotations(text: str) -> int:
    """How many braces ICU would take for plain text, since one apostrophe stands before them."""
    return len(re.findall(r"(?<!')(?:'')*+'[{}]", text))


def could_be_message(text: str, found: Sequence[Token]) -> bool:
    """Whether it has a placeholder or a tag of ICU's kind, and nothing of another syntax."""
    braces = [token.text for token in found if "{" in token.text and token.role is not Role.TAG]
    has_tag = any(token.role is Role.TAG for token in found)
    return (
        bool(braces or has_tag) and all(map(_ARGUMENT.fullmatch, braces)) and not quotations(text)
    )


def unescaped(text: str) -> str:
    found = tokens(text)
    return woven([gap.replace("''", "'") for gap in gaps(text, found)], found)


def escaped(text: str, source: str, is_sure: bool) -> str:
    """With an apostrophe doubled where ICU would misread it, or everywhere if the source's are.

    If it is not sure that ICU will read the text, ’ stands there, which every reader shows.
    """
    in_source = tokens(source)
    own = {token.text for token in in_source}
    found = [
        Token(t.start + 1, t.end - 1, t.text[1:-1], Role.FREE)
        if t.role is Role.QUOTED and t.text not in own
        else t
        for t in tokens(text)
    ]
    doubles_all = is_sure and any("''" in gap for gap in gaps(source, in_source))
    parts = []
    for gap, end in zip(gaps(text, found), [*(token.text for token in found), ""], strict=True):
        at_risk = "'+" if doubles_all else "''+|'\\Z" if end.startswith(_SYNTAX) else "''+"
        parts += [
            re.sub(at_risk, lambda own: own[0] * 2 if is_sure else "’" * len(own[0]), gap),
            end,
        ]
    return "".join(parts)


def with_forms(text: str, plurals: Plurals) -> tuple[str, list[str]]:
    """With a branch for each of the language's forms, and the names of those that were added.

    An added one is a copy of `other`.
    """
    added: list[str] = []
    for choice in reversed(choices(text, tokens(text))):
        inner = [with_forms(branch, plurals) for branch in choice.branches]
        frame, branches = list(choice.frame), [branch for branch, _ in inner]
        added += (name for _, names in inner for name in names)
        names = [own[1] if (own := re.search(_KEY, part)) else "" for part in frame[:-1]]
        kind = re.match(r"\{\s*([\w.-]+)\s*,\s*(plural|selectordinal)", frame[0])
        if kind and "other" in names:
            forms = plurals.cardinal if kind[2] == "plural" else plurals.ordinal
            other = branches[names.index("other")]
            # "A dog" would be wrong in a form that also serves 21.
            is_wide = kind[2] == "plural" and forms.get("one", [1]) != [1]
            if is_wide and "one" in names and "=1" not in names and "offset:" not in frame[0]:
                at, number = names.index("one"), rf"#|\{{\s*{re.escape(kind[1])}\b"
                if re.search(number, other) and not re.search(number, branches[at]):
                    frame[at], names[at] = re.sub(_KEY, "=1 {", frame[at]), "=1"
            missing = [name for name, counts in forms.items() if counts and name not in names]
            frame[-1] = "".join(f"}} {name} {{{other}" for name in missing) + frame[-1]
            added += missing
        new = attrs.evolve(choice, frame=tuple(frame)).with_branches(branches)
        text = text[: choice.start] + new + text[choice.end :]
    return text, added
