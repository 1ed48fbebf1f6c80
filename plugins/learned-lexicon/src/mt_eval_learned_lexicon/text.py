"""Cut text into words and the gaps between them, in any script."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import attrs
import regex

from mt_eval_harness.text import APOSTROPHES, UNSPACED_CLASS, one_apostrophe, tidy

LONGEST_WORD = 40  # letters past this are not compared

# Scripts written without spaces are cut into single letters; phrases put their words together.
_UNSPACED = rf"[[{UNSPACED_CLASS}ー]&&\p{{L}}]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--{_UNSPACED}]"
_LOOSE_APOSTROPHE = regex.compile(r"(\p{L}) (['’]) ?(?=\p{L})")
_WORD_END = regex.compile(r"(\p{L}) ")
_INNER_SIGN = regex.compile(r"(?<=[\p{L}\p{M}])[\p{P}\p{S}](?=\p{Ll})")
_ACCENT = regex.compile("[\u0300-\u036f]")
_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")
_IS_UNSPACED = regex.compile(_UNSPACED, regex.V1)


class Sentence(NamedTuple):
    """Words as written, their look-up keys, and the text before, between and after them."""

    words: list[str]
    keys: list[str]
    gaps: list[str]


@attrs.frozen(slots=False)
class Tokenizer:
    """Splits text of one language."""

    signs: str
    """Those that the language uses as letters."""
    rejoins: bool

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        sample = "\n".join(texts)
        inner = Counter(_INNER_SIGN.findall(sample))
        learnt = [sign for sign, n in inner.items() if n > 0.3 * sample.count(sign)]
        signs = "".join(sign for sign in [*APOSTROPHES, "+", *learnt] if sign not in "-,.")
        return cls(signs, _has_cut_words(sample))

    @cached_property
    def _word(self) -> regex.Pattern[str]:
        signs = "".join(map(regex.escape, self.signs))
        edge = f"[{signs}]{{0,3}}"
        joint = rf"[{signs}\-_]{{1,3}}|(?<=\d)[.,:/](?=\d)"
        return regex.compile(
            rf"({_UNSPACED}\p{{M}}*|{edge}{_LETTER}++(?:(?:{joint}){_LETTER}++)*+{edge})", regex.V1
        )

    def __call__(self, text: str) -> Sentence:
        text = tidy(text)
        parts = self._word.split(_LOOSE_APOSTROPHE.sub(r"\1\2", text) if self.rejoins else text)
        words = parts[1::2]
        return Sentence(words, list(map(_key, words)), parts[::2])


@lru_cache(200_000)
def _key(word: str) -> str:
    return one_apostrophe(word.lower())


def _has_cut_words(sample: str) -> bool:
    """Whether a tokenizer made for English has cut this corpus's words at their apostrophes.

    The letters before a loose apostrophe are then not those that words usually end in.
    """
    loose = Counter(letter for letter, _ in _LOOSE_APOSTROPHE.findall(sample))
    if loose.total() < 100:
        return False
    ends = Counter(_WORD_END.findall(sample))
    return sum(min(n / loose.total(), ends[c] / ends.total()) for c, n in loose.items()) < 0.5


def is_unspaced(word: str) -> bool:
    """Whether `word` starts with a letter of a script that puts no spaces between words."""
    return _IS_UNSPACED.match(word) is not None


def is_number(word: str) -> bool:
    """Whether `word` has digits and no letters; some orthographies use digits as letters."""
    return not (word.isalpha() or any(map(str.isalpha, word))) and any(map(str.isdigit, word))


def capitalise(word: str) -> str:
    """Make the first letter a capital, even if a sign stands before it."""
    return _FIRST_LETTER.sub(lambda letter: letter[0].title(), word, count=1)


def is_capitalised(word: str) -> bool:
    """Whether only the first letter is a capital. `str.istitle` breaks words at apostrophes."""
    return word != word.lower() and word == capitalise(word.lower())


@lru_cache(200_000)
def fold(key: str) -> str:
    """Drop accents, which inflection and casual spelling both move."""
    return key if key.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", key))
