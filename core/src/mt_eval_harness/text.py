"""Text handling that holds for any language."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

__all__ = [
    "APOSTROPHES",
    "INVISIBLE",
    "SCRIPTS",
    "UNSPACED",
    "UNSPACED_CLASS",
    "counted",
    "full_name",
    "main_script",
    "match_key",
    "nfc",
    "one_apostrophe",
    "pattern",
    "repeat_key",
    "short_list",
    "spliced",
    "tidy",
    "visible",
    "word_pattern",
    "words",
]

APOSTROPHES = "'’‘ʼʻʹꞌ′´`"
_SCRIPTS = (  # commonest first
    "Latn Latin, Cyrl Cyrillic, Arab Arabic, Cans Canadian Aboriginal syllabics, Hani Han, Hira"
    " Japanese, Kana Japanese, Hang Hangul, Deva Devanagari, Beng Bengali, Grek Greek, Hebr "
    "Hebrew, Ethi Ethiopic, Thai Thai, Laoo Lao, Khmr Khmer, Mymr Myanmar, Tibt Tibetan, Taml "
    "Tamil, Telu Telugu, Knda Kannada, Mlym Malayalam, Gujr Gujarati, Guru Gurmukhi, Orya Odia,"
    " Sinh Sinhala, Geor Georgian, Armn Armenian, Cher Cherokee, Tfng Tifinagh, Nkoo N'Ko, Adlm"
    " Adlam, Vaii Vai, Olck Ol Chiki, Mtei Meetei Mayek, Mong Mongolian, Thaa Thaana, Syrc "
    "Syriac, Yiii Yi, Osge Osage, Java Javanese, Bali Balinese, Lana Tai Tham, Bugi Buginese, "
    "Cakm Chakma, Rohg Hanifi Rohingya, Lisu Lisu, Copt Coptic"
)
_KNOWN = {item[:4]: item[5:] for item in _SCRIPTS.split(", ")}
SCRIPTS = _KNOWN | {"Hans": "simplified Han", "Hant": "traditional Han"}
"""The names of scripts, by ISO 15924 code."""
UNSPACED = frozenset(
    {"Hani", "Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Yiii", "Lana"}
)
"""Scripts that put no space between words."""
UNSPACED_CLASS = "".join(rf"\p{{sc={script}}}" for script in sorted(UNSPACED))
"""Their signs, to go between the square brackets of a `pattern`."""
INVISIBLE = (
    r"[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|(?<![^\s\p{Latin}\p{Cyrillic}\p{Greek}\p{P}])[\u200c\u200d]"
)
"""A `pattern` for a sign that no one sees. Joiners are spared in scripts that spell with them."""
_NO_LETTER = rf"[\p{{P}}\p{{Cf}}\s{APOSTROPHES}]+"
_APOSTROPHE = re.compile(f"[{APOSTROPHES}{APOSTROPHES.upper()}]")


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def one_apostrophe(text: str) -> str:
    """With ' for every sign that people type as an apostrophe."""
    return _APOSTROPHE.sub("'", text)


def tidy(text: str) -> str:
    """In NFC, with one space between words and none at the ends."""
    return " ".join(nfc(text).split())


def visible(text: str) -> str:
    """Without the signs that no one sees. One may have kept an accent from its letter."""
    if text.isprintable():
        return text
    cleaned, removed = pattern(INVISIBLE).subn("", text)
    return nfc(cleaned).strip() if removed else text


def short_list(items: Sequence[object], most: int = 5) -> str:
    """For a message: the first few items, and how many are left."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def counted(number: int, noun: str) -> str:
    """For a message: "1 entry" or "2 entries"."""
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def words(text: str, letters: str = "") -> list[str]:
    """Runs of letters, marks and digits, with the hyphens and apostrophes inside them."""
    return word_pattern(letters).findall(text)


@cache
def word_pattern(letters: str = "") -> "regex.Pattern[str]":
    """`letters` are further signs that count as letters."""
    part = rf"[\p{{L}}\p{{M}}\p{{N}}{re.escape(letters)}]+"
    return pattern(rf"{part}(?:[-‐‑\u200c\u200d{APOSTROPHES}]+{part})*")


def match_key(text: str) -> str:
    """The same for texts that differ only in case, punctuation, spacing or Unicode form."""
    return pattern(_NO_LETTER).sub("", nfc(text.casefold()).replace(" ", ""))


def repeat_key(source: str, references: Iterable[str]) -> str:
    """The same for an entry and for a row that only repeats it, and so is no new evidence."""
    return match_key("\0".join([source, *sorted(references)]))


def main_script(texts: Iterable[str]) -> str | None:
    """The ISO 15924 code of the script that most letters are in, if it is a known one."""
    scripts: Counter[str | None] = Counter()
    for character, times in Counter("".join(texts)).items():
        if character.isalpha():
            scripts[_script(character)] += times
    return scripts.most_common(1)[0][0] if scripts else None


@cache
def _script(letter: str) -> str | None:
    return next((s for s in _KNOWN if pattern(rf"\p{{sc={s}}}").match(letter)), None)


@cache
def pattern(source: str) -> "regex.Pattern[str]":
    """A compiled Unicode-aware pattern. The library is imported on first use."""
    import regex

    return regex.compile(source)


def spliced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """With each stretch (start, end, new text) replaced. They are in order, and do not overlap."""
    parts, done = [], 0
    for start, end, new in changes:
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]


def full_name(label: str, model: str | None) -> str:
    """Of a run. A label from a sweep has the model in it already."""
    return f"{label} ({model})" if model and " model=" not in label else label
