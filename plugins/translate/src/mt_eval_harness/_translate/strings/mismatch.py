"""Whether a translation has its source's placeholders."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mt_eval_harness._translate.strings import icu
from mt_eval_harness._translate.strings.tokens import FRAME, Role, Token, tag_pairs, tokens
from mt_eval_harness.text import short_list

_HARMLESS = (Role.CODE, Role.DOUBTFUL, Role.ENTITY, Role.URL)
"""An output that gains one of these breaks nothing."""
_CATEGORY = re.compile(r"zero|one|two|few|many|=.*|offset:.*|\d+")
_LONGEST_SHOWN = 40


def mismatch(source: str, output: str, in_branch: bool = False) -> str | None:
    """What is wrong, in a few words."""
    return _between(tokens(source, in_branch), tokens(output, in_branch)) or _percent(
        source, output
    )


def _between(was: Sequence[Token], now: Sequence[Token]) -> str | None:
    if not (was or now):
        return None
    before, after = Counter(_keys(was)), Counter(_keys(now))
    gained = Counter(_keys(token for token in now if token.role not in _HARMLESS))
    if icu.has_choice(was):  # a translation may have more or fewer branches, and longer ones
        before, after, gained = (Counter(set(keys)) for keys in (before, after, gained))
    if problem := described({"missing": before - after, "too many": gained - before}):
        return problem
    if icu.has_choice(was):
        return "its braces do not pair up" if icu.is_sound(was) and not icu.is_sound(now) else None
    ordered, order = ([t.text for t in side if t.role is Role.ORDERED] for side in (was, now))
    if order != ordered:
        return described({"out of order": ordered})
    return "its tags do not nest" if _nested(now) < _nested(was) else None


def is_damaged(source: str, output: str, references: Sequence[str]) -> bool:
    """For a benchmark. What may be ordinary text counts only if a reference keeps it."""
    was = [
        token
        for token in tokens(source)
        if not (token.role in (Role.CODE, Role.DOUBTFUL, Role.ENTITY) or token.text in ("{", "}"))
        or any(token.text in reference for reference in references)
    ]
    is_quoted = icu.has_icu_choice(was) and icu.quotations(output) > icu.quotations(source)
    if not was or is_quoted:
        return is_quoted
    # A person may rightly number "%s" to move it, or translate a "<name>" that is no tag.
    now = tokens(output)
    return all(_between(own, now) for own in filter(None, [was, *map(tokens, references)]))


def described(lists: dict[str, Iterable[str]]) -> str:
    """As in "missing: '{name}'; too many: '%s'"."""
    named = {what: [repr(_short(text)) for text in texts] for what, texts in lists.items()}
    return "; ".join(f"{what}: {short_list(names)}" for what, names in named.items() if names)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


def _keys(found: Iterable[Token]) -> Iterator[str]:
    for token in found:
        if token.role in FRAME:
            words = re.findall(r"[^\s{},]+", token.text)
            yield from (word for word in words if not _CATEGORY.fullmatch(word))
        else:
            yield token.text[1:-1] if token.role is Role.QUOTED else token.text


def _nested(found: Sequence[Token]) -> int:
    """How many pairs of tags cross no other pair."""
    closing = dict(tag_pairs(found))
    waiting: list[Token] = []
    count = 0
    for token in found:
        if token in closing:
            waiting.append(closing[token])
        elif waiting and token == waiting[-1]:
            waiting.pop()
            count += 1
    return count


def _percent(source: str, output: str) -> str | None:
    """Among printf's placeholders, a lone % is one that is broken."""
    is_printf = "%" in source and any(
        token.text[0] == "%" and token.text[1] != "{" and token.role is not Role.DOUBTFUL
        for token in tokens(source)
    )
    return "too many: '%'" if is_printf and output.count("%") > source.count("%") else None
