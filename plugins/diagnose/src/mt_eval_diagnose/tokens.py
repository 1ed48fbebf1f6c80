"""A text as tokens that can be put together again."""

import unicodedata
from functools import cache
from typing import NamedTuple

from mt_eval_harness.language import Spelling
from mt_eval_harness.text import APOSTROPHES, UNSPACED_CLASS, pattern

_TOKEN = rf"([{UNSPACED_CLASS}]\p{{M}}*|[^\s{UNSPACED_CLASS}]+)(\s*)"


class Token(NamedTuple):
    """Each form sets more aside than the one before it."""

    text: str
    bare: str
    """Without punctuation at its edges. It is empty if that was all."""
    word: str
    """In lower case too."""
    outline: str
    """Without accents, apostrophes and hyphens too, and in the language's standard letters."""
    space: str


class Tokenizer:
    """Where a script has no spaces, each letter is a token."""

    def __init__(self, spelling: Spelling) -> None:
        self._spelling, self._token = spelling, cache(self._new)

    def __call__(self, text: str) -> list[Token]:
        return [self._token(*found) for found in pattern(_TOKEN).findall(f"{text} ")]

    def _new(self, text: str, space: str) -> Token:
        letters = APOSTROPHES + self._spelling.letters
        edges = "".join(c for c in text if unicodedata.category(c)[0] in "PS" and c not in letters)
        bare = text.strip(edges) if any(map(str.isalnum, text)) else ""
        standard = unicodedata.normalize("NFD", self._spelling.standard(bare.lower()))
        outline = pattern(rf"[\p{{Mn}}\p{{Pd}}{APOSTROPHES}]").sub("", standard)
        return Token(text, bare, bare.lower(), outline, space and " ")
