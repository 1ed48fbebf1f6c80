"""A dictionary's entries, as a model is told them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mt_eval_harness.dictionary import Term

if TYPE_CHECKING:
    from mt_eval_dictionary_boost.matching import Match


MOST_TARGETS = 6

# These send the reader to another entry or to a grammar.
_POINTER = re.compile(
    r"(?i)[\[(]?(?:→|->|§|cf\. |see (?:also|under) "
    r"|(?:see|voir|véase|ver|sjå|se) .*(?:gramm|gramát|§|section|chapter|\d)"
    r"|(?:\w+\.? )?(?:form|plural|pl\.|variant|var\.) of )"
)


def entry(term: Term, matches: "Sequence[Match]" = ()) -> str | None:
    """Such as `fast = rápido | veloz [adj]; ayunar [v]`. None if it has no translation to give.

    `matches` are all the places of the term in one source. Without any, it is given in full.
    """
    senses: dict[str, list[str]] = defaultdict(list)
    notes = term.notes or [""] * len(term.targets)
    pairs = [pair for pair in zip(notes, term.targets, strict=True) if not _POINTER.match(pair[1])]
    for note, target in pairs[:MOST_TARGETS] if matches else pairs:
        senses[note].append(target)
    if not senses:
        return None
    parts = [" | ".join(own) + (f" [{note}]" if note else "") for note, own in senses.items()]
    return f"{term.source}{_where(matches)} = {'; '.join(parts)}"


def _where(matches: "Sequence[Match]") -> str:
    if not matches or any(match.kind == "exact" for match in matches):
        return ""
    match = min(matches, key=lambda match: match.kind == "part")
    if match.kind == "part":
        return " (perhaps part of a longer word)"
    return (
        f' (if "{match.source}" is a form of it)' if match.kind == "guess" else f" ({match.source})"
    )
