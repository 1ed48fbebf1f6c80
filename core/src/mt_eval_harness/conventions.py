"""How a corpus writes its references, where that is a choice of its makers and not of the language.

Outputs are put in the same form before they are compared with the references.
"""

import re
from collections.abc import Collection
from typing import Literal

from mt_eval_harness.text import APOSTROPHES, pattern

__all__ = ["Convention", "conformed"]

Convention = Literal["no-punctuation", "no-hyphens", "no-capitals"]

_HYPHENS = "-‐‑"


def conformed(text: str, conventions: Collection[str], letters: str = "") -> str:
    """Apostrophes and `letters` spell words, so they are never taken for punctuation."""
    if "no-punctuation" in conventions:
        sign = rf"(?![{re.escape(APOSTROPHES + _HYPHENS + letters)}])\p{{P}}"
        text = pattern(rf"(?<=\d){sign}(?=\d)").sub("", text)
        text = pattern(rf"{sign}|(?<!\S)[{_HYPHENS}]+(?!\S)").sub(" ", text)
    if "no-hyphens" in conventions:
        text = re.sub(f"[{_HYPHENS}]", " ", text)
    return " ".join((text.lower() if "no-capitals" in conventions else text).split())
