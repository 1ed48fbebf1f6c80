"""What the name of a column says that it holds: a role, or a language."""

import re
import unicodedata
from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

from mt_eval_harness.config import RunConfig
from mt_eval_harness.language import iso_language, language_code

# Each tuple is best first, and starts with the names that leave little doubt.
SURE_SOURCE = ("source", "src")
SOURCE = (
    *SURE_SOURCE,
    "headword",
    "lemma",
    "original",
    "term",
    "input",
    "sentence",
    "text",
    "word",
)
SURE_REFERENCE = ("reference", "ref", "target", "tgt", "trg")
REFERENCE = (*SURE_REFERENCE, "expected", "gold", "translation", "output", "definition", "gloss")
OUTPUT = ("predicted", "prediction", "pred", "hypothesis", "hyp", "mt output", "mt", "output")
ABOUT: tuple[str, ...] = ("difficulty", "domain", "provenance", "register", "context", "pos")
ABOUT += ("note", "comment", "remark", "metadata", "analyse")
ID = ("id", "entry id", "segment id", "sentence id")
# Everyday names of columns, of which some are also the codes or names of languages.
_EVERYDAY = {*ID, *SOURCE, *REFERENCE, *OUTPUT, *ABOUT}
_EVERYDAY |= {"no", "key", "row", "num", "tag", "set", "day", "url", "age", "idx", "seq", "label"}
_EVERYDAY |= {"traduccion", "traduction", "traducao", "draft", "final", "correction", "answer"}
_ROLE = "|".join((*SOURCE, *REFERENCE))
_FILLER = re.compile(r"\b(text|sentence|segment|string|term|word|phrase|version|\d+|[a-d])$")
# The languages that low-resource work is mostly done from, as spreadsheets in them name them.
_OWN_NAMES = {"espanol": "spa", "castellano": "spa", "ingles": "eng", "anglais": "eng"}
_OWN_NAMES |= {"francais": "fra", "portugues": "por", "norsk": "nob", "deutsch": "deu"}
WIDELY_USED = {"eng", "spa", "fra", "por", "nob", "nor", "deu", "rus", "ara", "zho", "ind", "hin"}
WIDELY_USED |= {"swe", "fin", "dan"}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """The same for "Reference_2", "References" and "reference"."""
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


class Tag(NamedTuple):
    language: str
    subtags: tuple[str, ...] = ()
    """Its script and its region, in lower case."""


def language_of(name: str, trusted: Container[str] | None = ()) -> Tag | None:
    """What a column is named after: "Plains Cree", "sentence_eng_Latn", "Source (English)".

    A code may be followed by a script or a region. Anything else after it, as in `crk_sro` and
    `doc_name`, leaves it a language only if that is `trusted`. None trusts all.
    """
    for part in (name, *re.findall(r"\((.*)\)", name)) if len(name) <= 40 else ():
        plain = re.sub(rf"^({_ROLE}) (in )?| ({_ROLE})$", "", plain_name(part))
        if plain in _EVERYDAY:
            continue
        found = iso_language(part.strip()) or iso_language(plain)
        found = found or iso_language(f"{plain.title()} languages")  # a family's short name
        if code := _OWN_NAMES.get(plain) or (found and found.code):
            return Tag(code)
        start, *rest = plain.split() or [""]
        if re.fullmatch(r"[a-z]{2,3}( [a-z]{2,4}){1,2}", plain) and (found := iso_language(start)):
            is_region = len(rest[0]) == 2 and (len(start) == 2 or rest[0].upper() in part)
            is_tag = is_region or found.code in (trusted or ()) or _is_script(rest[0])
            if is_tag and rest[0] not in _EVERYDAY:
                return Tag(found.code, tuple(rest))
            if trusted is None and re.fullmatch(r"[a-z]+[-_][A-Za-z]+", part.strip()):
                return Tag(found.code)
    return None


def own_name(column: str, is_beside_a_language: bool) -> str | None:
    """A header such as "Kalamang" beside "English" names a language, even one that ISO does not."""
    name = re.sub(rf"(?i)\(.*\)|\b({_ROLE})s?\b|\d", "", column.replace("_", " ")).strip()
    is_name = len(name) > 3 and all(word.isalpha() for word in re.split("[ '’-]+", name) if word)
    tag = language_of(column)
    if not is_name or plain_name(name) in _EVERYDAY or (tag and tag.subtags):
        return None
    return (name.title() if name.islower() else name) if tag or is_beside_a_language else None


def _is_script(code: str) -> bool:
    from langcodes.data_dicts import ALL_SCRIPTS

    return code.title() in ALL_SCRIPTS


def languages_of(names: Sequence[str], config: RunConfig, is_loose: bool = False) -> dict[str, Tag]:
    """Nearly any three letters are a code, so a rare one counts only beside a well-known one."""
    trusted = None if is_loose else given_languages(config)
    found = {name: tag for name in names if (tag := language_of(name, trusted))}
    known = WIDELY_USED | given_languages(config)
    codes = {name for name in found if len(plain_name(name)) <= 3}
    has_known = any(found[name].language in known for name in codes)
    return {name: tag for name, tag in found.items() if has_known or name not in codes}


def given_languages(config: RunConfig) -> set[str]:
    return {language_code(x) for x in (config.source_locale, config.target_locale) if x}


def split_fields(fields: str | None) -> list[str]:
    """The names in a flag such as --target-field."""
    return [name.strip() for name in (fields or "").split(",") if name.strip()]
