"""What the name of a column says that it holds: a role, or a language."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from mt_eval_harness.config import RunConfig
from mt_eval_harness.language import iso_language, language_code

# Each tuple is best first.
SOURCE = (
    "source",
    "src",
    "headword",
    "lemma",
    "original",
    "term",
    "input",
    "sentence",
    "text",
    "word",
)
REFERENCE = (
    "reference",
    "ref",
    "target",
    "tgt",
    "expected",
    "gold",
    "translation",
    "output",
    "definition",
    "gloss",
)
OUTPUT = ("predicted", "prediction", "pred", "hypothesis", "hyp", "mt output", "mt", "output")
ABOUT = (
    "difficulty",
    "domain",
    "provenance",
    "register",
    "context",
    "note",
    "comment",
    "remark",
    "metadata",
    "pos",
    "analyse",
)
ID = ("id", "entry id", "segment id", "sentence id")
# Everyday names of columns that are also the codes or names of languages.
_NO_LANGUAGE = {
    "id",
    "no",
    "key",
    "row",
    "num",
    "tag",
    "set",
    "day",
    "url",
    "age",
    "idx",
    "seq",
    "label",
}
_FILLER = re.compile(r"\b(text|sentence|segment|string|term|word|phrase|version|\d+|[a-d])$")
# The languages that low-resource work is mostly done from, as spreadsheets in them name them.
_OWN_NAMES = {"espanol": "spa", "castellano": "spa", "ingles": "eng", "anglais": "eng"}
_OWN_NAMES |= {"francais": "fra", "portugues": "por", "norsk": "nob", "deutsch": "deu"}
_WIDELY_USED = {
    "eng",
    "spa",
    "fra",
    "por",
    "nob",
    "nor",
    "deu",
    "rus",
    "ara",
    "zho",
    "ind",
    "swe",
    "fin",
    "dan",
    "hin",
}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """ "Reference_2" and "References" as "reference"."""
    name = re.sub(r"\(.*\)", "", name).strip() or name
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", letters).lower()
    plain = " ".join(re.findall(r"[^\W_]+", spaced))
    for _ in range(2):
        plain = _FILLER.sub("", plain).strip() or plain
    return plain[:-1] if plain[:-1] in (*SOURCE, *REFERENCE, *ABOUT) and plain[-1] == "s" else plain


def named(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    return next(filter(None, ([c for c in columns if plain_name(c) == name] for name in names)), [])


def language_of(name: str) -> str | None:
    """The language that a column is named after: "Plains Cree", "en_text", "Source (English)"."""
    if len(name) > 40:
        return None
    for part in (name, *re.findall(r"\((.*)\)", name)):
        roles = "|".join((*SOURCE, *REFERENCE))
        plain = re.sub(rf"^({roles}) (in )?| ({roles})$", "", plain_name(part))
        if plain not in (*ID, *SOURCE, *REFERENCE, *OUTPUT, *ABOUT, *_NO_LANGUAGE):
            tag = re.fullmatch(r"([a-z]{2,3})[-_][A-Za-z]{2,4}", part.strip())
            found = iso_language(part.strip()) or iso_language(tag[1] if tag else plain)
            found = found or iso_language(f"{plain.title()} languages")  # a family's short name
            if code := _OWN_NAMES.get(plain) or (found and found.code):
                return code
    return None


def languages_of(names: Sequence[str], config: RunConfig) -> dict[str, str]:
    """Nearly any three letters are a code, so a rare one counts only beside a well-known one."""
    found = {name: code for name in names if (code := language_of(name))}
    known = likely_languages(config)
    has_codes = any(len(plain_name(name)) <= 3 and code in known for name, code in found.items())
    return {
        n: code for n, code in found.items() if len(plain_name(n)) > 3 or code in known or has_codes
    }


def likely_languages(config: RunConfig) -> set[str]:
    given = (config.source_locale, config.target_locale)
    return _WIDELY_USED | {language_code(locale) for locale in given if locale}


def split_fields(fields: str | None) -> list[str]:
    """The names in a flag such as --target-field."""
    return [name.strip() for name in (fields or "").split(",") if name.strip()]
