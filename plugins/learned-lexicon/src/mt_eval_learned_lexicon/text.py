"""Cut text into words and the gaps between them, in any script."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

# Scripts written without spaces are cut into single letters; phrases put their words together.
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&\p{L}]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--{_UNSPACED}]"
_APOSTROPHES = "'’ʼ´`"
_ONE_APOSTROPHE = str.maketrans(dict.fromkeys(_APOSTROPHES, "'"))
_STRANDED_APOSTROPHE = regex.compile(r"(?<=\p{L}) (['’]) (?=\p{L})")
_INNER_SIGN = regex.compile(r"(?<=[\p{L}\p{M}])[\p{P}\p{S}](?=\p{Ll})")
_IS_UNSPACED = regex.compile(_UNSPACED, regex.V1)


class Sentence(NamedTuple):
    """Words as written, their look-up keys, and the text before, between and after them."""

    words: list[str]
    keys: list[str]
    gaps: list[str]


class Tokenizer:
    """Splits text of one language, having learnt from `texts` which signs it uses as letters."""

    def __init__(self, texts: Sequence[str]) -> None:
        sample = "\n".join(texts)
        inner = Counter(_INNER_SIGN.findall(sample))
        learnt = [sign for sign, n in inner.items() if n > 0.3 * sample.count(sign)]
        signs = "".join(regex.escape(sign) for sign in [*_APOSTROPHES, "+", *learnt] if sign != "-")
        edge = f"[{signs}]{{0,3}}"
        joint = rf"[{signs}\-_]{{1,3}}|(?<=\d)[.,:/](?=\d)"
        self._word = regex.compile(
            rf"({_UNSPACED}\p{{M}}*|{edge}{_LETTER}++(?:(?:{joint}){_LETTER}++)*+{edge})", regex.V1
        )

    def __call__(self, text: str) -> Sentence:
        text = " ".join(unicodedata.normalize("NFC", text).split())
        # Corpora that went through a tokenizer for English have their glottal marks cut loose.
        parts = self._word.split(_STRANDED_APOSTROPHE.sub(r"\1", text))
        words = parts[1::2]
        return Sentence(words, [w.lower().translate(_ONE_APOSTROPHE) for w in words], parts[::2])


def is_unspaced(word: str) -> bool:
    """Whether `word` starts with a letter of a script that puts no spaces between words."""
    return _IS_UNSPACED.match(word) is not None


def is_number(word: str) -> bool:
    """Whether `word` starts with a digit and has no fewer digits than letters."""
    return word[0].isdigit() and sum(map(str.isdigit, word)) >= sum(map(str.isalpha, word))


def fold(key: str) -> str:
    """Drop accents, which inflection and casual spelling both move."""
    return "".join(c for c in unicodedata.normalize("NFD", key) if not "\u0300" <= c <= "\u036f")
