"""Text handling that holds for any language."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

__all__ = ["main_script", "match_key", "nfc", "words"]

APOSTROPHES = "'’‘ʼʻʹꞌ′´`"
_WORD = rf"[\p{{L}}\p{{M}}\p{{N}}]+(?:[-‐‑\u200c\u200d{APOSTROPHES}]+[\p{{L}}\p{{M}}\p{{N}}]+)*"
_SCRIPTS = (  # ISO 15924, commonest first
    "Latn Cyrl Arab Cans Hani Hira Kana Hang Deva Beng Grek Hebr Ethi Thai Laoo Khmr Mymr Tibt "
    "Taml Telu Knda Mlym Gujr Guru Orya Sinh Geor Armn Cher Tfng Nkoo Adlm Vaii Olck Mtei Mong "
    "Thaa Syrc Yiii Osge Java Bali Lana Bugi Cakm Rohg Lisu Copt"
)


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def words(text: str) -> list[str]:
    """Runs of letters, marks and digits, with the hyphens and apostrophes inside them."""
    return pattern(_WORD).findall(text)


def match_key(text: str) -> str:
    """The same for texts that differ only in case, punctuation, spacing or Unicode form."""
    return pattern(rf"[\p{{P}}\s{APOSTROPHES}]+").sub("", nfc(text.casefold()))


def main_script(texts: Iterable[str]) -> str | None:
    """The ISO 15924 code of the script that most letters are in, if it is a known one."""
    scripts: Counter[str | None] = Counter()
    for character, times in Counter("".join(texts)).items():
        if character.isalpha():
            scripts[_script(character)] += times
    return scripts.most_common(1)[0][0] if scripts else None


@cache
def _script(letter: str) -> str | None:
    return next((s for s in _SCRIPTS.split() if pattern(rf"\p{{sc={s}}}").match(letter)), None)


@cache
def pattern(source: str) -> "regex.Pattern[str]":
    """A compiled Unicode-aware pattern. The library is imported on first use."""
    import regex

    return regex.compile(source)
