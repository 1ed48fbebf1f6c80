"""The list of what a person should check first in a translation."""

import re
from collections.abc import Mapping, Sequence

from mt_eval_harness._jobs.translating.checking import Doubt
from mt_eval_harness.text import counted, tidy

_MOST_LISTED, _LONGEST = 10, 40


def check_first(doubts: Mapping[str, Sequence[Doubt]], noun: str, list_all: bool) -> str:
    lines = ["", "A person should check these first."] if doubts else []
    for what, found in doubts.items():
        shown = found if list_all else found[:_MOST_LISTED]
        lines.append(f"{what}, in {counted(len(found), noun)}:")
        lines += [f"  {p.place}: {detail or excerpt(p.text)}" for p, detail in shown]
        if len(shown) < len(found):
            lines.append(f"  … and {len(found) - len(shown):,} more, which --list-all shows.")
    return "\n".join(lines)


def excerpt(text: str) -> str:
    """Without the numbered tags that stand for a document's markup."""
    text = tidy(re.sub(r"</?[a-z]{4,}\d+(/?)>", lambda tag: "…" * len(tag[1]), text))
    return f'"{text}"' if len(text) <= _LONGEST else f'"{text[:_LONGEST]}…"'
