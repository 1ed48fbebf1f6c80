"""Cut text into comparable tokens, and bound how far inflection may change a word."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from mt_eval_harness.language import Language, Spelling
from mt_eval_harness.text import UNSPACED_CLASS, nfc, one_apostrophe, pattern

_UNSPACED = f"[ー{UNSPACED_CLASS}]"
_HANGUL = re.compile("[가-힣]")


class Token(NamedTuple):
    key: str
    start: int
    end: int


class Tokenizer:
    """A token is a word, a punctuation mark, or one letter of a script without spaces.

    Hyphens part words as spaces do, unless they are letters of the language.
    """

    def __init__(self, language: Language | None) -> None:
        self._spelling = language.spelling if language else Spelling()
        self._fold = lru_cache(100_000)(self._key)
        self.signature = self._spelling.signature
        signs = re.escape(one_apostrophe(self._spelling.letters).replace("'", ""))
        part = rf"(?:(?!{_UNSPACED})[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d{signs}])+"
        self._token = pattern(rf"{_UNSPACED}\p{{M}}*|{part}(?:'{part})*|[^\s\u200b\-‐‑]")

    def __call__(self, text: str) -> list[Token]:
        found = self._token.finditer(one_apostrophe(text))
        return [Token(self._fold(match[0]), *match.span()) for match in found]

    def keys(self, text: str) -> tuple[str, ...]:
        if text.isascii() and text.isalpha():  # most of a big dictionary
            return (self._fold(text),)
        return tuple(map(self._fold, self._token.findall(one_apostrophe(text))))

    def _key(self, word: str) -> str:
        if word.isascii() and not (self._spelling.replace or self._spelling.transliterate):
            return word.lower()
        key = nfc(self._spelling.standard(word).casefold()).replace("i\u0307", "i")
        # A Hangul block is several letters, and the bounds on endings count letters.
        return unicodedata.normalize("NFD", key) if _HANGUL.search(key) else key


def shared(first: str, second: str) -> int:
    """The length of the beginning that two words have in common."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def may_inflect(word: str, base: str, longest: int) -> bool:
    """Whether `word` is most of `base` and a short ending, of at most `longest` letters.

    The longer the base, the more may change, since long words seldom agree by chance.
    """
    stem = shared(word, base)
    ending = word[stem:]
    return (
        stem >= max(min(len(base), 4), len(base) - 2)
        and 0 < len(ending.lstrip("'")) <= min(len(base) - 2, longest)
        and not any(map(str.isdigit, ending + base[stem:]))
    )
