"""Patterns that say where they came from, and that cannot run for ever."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import attrs

from mt_eval_harness.text import UNSPACED_CLASS

if TYPE_CHECKING:
    import regex

TIMEOUT_S = 1.0

LETTER = rf"(?:(?![ー{UNSPACED_CLASS}])[\p{{L}}\p{{M}}\p{{N}}])"
"""Part of a word, in a script that puts spaces between words."""
_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


class TooSlow(Exception):
    """A pattern ran out of time or memory on one text."""


@attrs.frozen
class Pattern:
    compiled: "regex.Pattern[str]"
    place: str

    def matches(self, text: str) -> "list[regex.Match[str]]":
        try:
            return list(self.compiled.finditer(text, timeout=TIMEOUT_S))
        except (TimeoutError, MemoryError):
            raise TooSlow(
                f"{self.place}: the pattern takes too long. Simplify it; nested repeats such as "
                "(a+)+ are the usual cause."
            ) from None


def whole_words(texts: Iterable[str]) -> str:
    """A pattern for any of these texts, longest first, where it is not part of a longer word."""
    import regex

    longest_first = sorted(set(texts), key=lambda text: (-len(text), text))
    return f"{_EDGE}(?:{'|'.join(map(regex.escape, longest_first))}){_EDGE}"
