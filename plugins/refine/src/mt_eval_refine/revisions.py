"""What can be told of a revision without asking a model."""

import re
from collections import Counter

from mt_eval_harness.text import match_key, tidy

LENGTH_FACTOR = 2
LENGTH_SLACK = 10  # characters, since one better word can double a short text

_NUMBER = re.compile(r"\d+(?:[.,'’٬ \u00a0\u202f]\d{3}(?!\d))*")


def same(one: str, other: str) -> bool:
    """Whether two texts differ only in spacing or Unicode form."""
    return tidy(one) == tidy(other)


def fault(source: str, draft: str, revision: str) -> str | None:
    """Why the revision cannot replace the draft, if there is a plain reason."""
    key = match_key(revision)
    if not revision.strip() or (not key and match_key(draft)):
        return "it is empty"
    if key == match_key(source) != match_key(draft):
        return "it copies the source"
    if (_numbers(source) & _numbers(draft)) - _numbers(revision):
        return "it loses a number"
    shorter, longer = sorted((len(draft.strip() or source), len(revision.strip())))
    if longer > LENGTH_FACTOR * shorter + LENGTH_SLACK:
        return "its length changes too much"
    return None


def _numbers(text: str) -> Counter[str]:
    """Whatever digits and separators they are written with."""
    return Counter(
        "".join(str(int(c)) for c in number if c.isdecimal()) for number in _NUMBER.findall(text)
    )
