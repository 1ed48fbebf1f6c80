"""Which of a table's columns hold the ids, the sources and the translations."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import attrs

from mt_eval_harness._messages import some
from mt_eval_harness._reading.table import Request, Table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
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
_ID = ("id", "entry id", "segment id", "sentence id")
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
_WIDE = {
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


@attrs.frozen
class Columns:
    id: str | None
    source: str | None
    targets: list[str]
    languages: tuple[str | None, str | None] = (None, None)
    """Where the columns are named after them."""


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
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
    return next(filter(None, ([c for c in columns if _plain(c) == name] for name in names)), [])


def _language(name: str) -> str | None:
    """The language that a column is named after: "Plains Cree", "en_text", "Source (English)"."""
    for part in (name, *re.findall(r"\((.*)\)", name)) if len(name) <= 40 else ():
        roles = "|".join((*SOURCE, *REFERENCE))
        plain = re.sub(rf"^({roles}) (in )?| ({roles})$", "", _plain(part))
        if plain not in (*_ID, *SOURCE, *REFERENCE, *OUTPUT, *ABOUT, *_NO_LANGUAGE):
            tag = re.fullmatch(r"([a-z]{2,3})[-_][A-Za-z]{2,4}", part.strip())
            found = iso_language(part.strip()) or iso_language(tag[1] if tag else plain)
            found = found or iso_language(f"{plain.title()} languages")  # a family's short name
            if code := _OWN_NAMES.get(plain) or (found and found.code):
                return code
    return None


def _languages(names: Sequence[str], config: RunConfig) -> dict[str, str]:
    """Nearly any three letters are a code, so a rare one counts only beside a well-known one."""
    found = {name: code for name in names if (code := _language(name))}
    known = _WIDE | {language_code(x) for x in (config.source_locale, config.target_locale) if x}
    has_codes = any(len(_plain(name)) <= 3 and code in known for name, code in found.items())
    return {
        n: code for n, code in found.items() if len(_plain(n)) > 3 or code in known or has_codes
    }


def is_text(table: Table, column: str) -> bool:
    """Whether it holds sentences or words, and not a few labels, or numbers and citations."""
    values = [
        text for row in table.rows[:500] if (text := str(row.cells.get(column) or "").strip())
    ]
    numbered = sum(value[-1].isdigit() for value in values)
    is_varied = len(set(values)) > max(0.2 * len(values), len(values) > 2)
    are_tags = len(set(values)) < len(values) and all(
        len(v) <= 4 and v[0].isupper() for v in values
    )
    return is_varied and not are_tags and numbered < 0.9 * len(values)


def request(config: RunConfig, targets: Sequence[str], is_corpus: bool = False) -> Request:
    given = {name.lower() for name in (*_split(config.source_field), *_split(config.target_field))}
    locales = {language_code(x) for x in (config.source_locale, config.target_locale) if x}

    def is_header(cells: list[str]) -> bool | None:
        names = [cell.strip() for cell in cells if cell.strip()]
        if any(len(name) > 60 or name[-1] in ".?!" for name in names if name.lower() != "no."):
            return False
        if any(name.lower() in given and not name.isdigit() for name in names):
            return True
        roles = [bool(named(names, kind)) for kind in (_ID, SOURCE, targets, ABOUT)]
        languages = set(_languages(names, config).values())
        sure = languages & (_WIDE | locales)
        if sum(roles) + (len(languages) if sure else 0) >= 2:
            return True
        if len(names) == 1:
            return _plain(names[0]) in ("source", *targets[:4])
        plain = roles[0] or named(names, (*SOURCE[:2], *targets[:4]))
        by_name = [name for name in names if len(name) > 3 and _language(name)]
        wide = [
            name
            for name in names
            if _language(name) in sure and (len(name) > 3 or name in ("en", "es", "fr"))
        ]
        return None if plain or wide or len(by_name) > 1 else False

    return Request(config, is_header, is_corpus)


def _split(fields: str | None) -> list[str]:
    return [name.strip() for name in (fields or "").split(",") if name.strip()]


def id_column(table: Table) -> str | None:
    return next(iter(named(table.columns, _ID)), None) if table.named else None


def find(table: Table, asked: Request, targets: Sequence[str]) -> Columns:
    """By the user's flags, by the columns' names, by their languages, or by their order."""
    config, id_ = asked.config, id_column(table)
    source = _given(table, config.source_field, asked, "--source-field")[:1]
    chosen = _given(table, config.target_field, asked, "--target-field")
    free = [name for name in table.columns if name not in (id_, *source, *chosen)]
    if not table.named and len(free) > 1 and _counts(table, free[0]) and is_text(table, free[1]):
        id_, free = free[0], free[1:]
    languages = _languages(free, config) if table.named else {}
    has_both = named(free, SOURCE[:2]) and named(free, targets)
    if not (source or chosen or has_both) and (found := _by_language(table, languages, config)):
        return attrs.evolve(found, id=id_)
    is_usual = bool((source or named(free, ["source"])) and (chosen or named(free, ["reference"])))
    unnamed = [[name] for name in languages if not named([name], (*SOURCE, *targets))]
    chosen = chosen or _pick(table, [named(free, [name]) for name in targets], is_usual)
    # In a spreadsheet, "Source" is often where a sentence came from.
    rivals = [named(free, [name])[:1] for name in SOURCE] + (unnamed if chosen else [])
    source = source or _pick(table, rivals, is_usual)
    rest = [name for name in free if name not in (*source, *chosen) and not named([name], ABOUT)]
    if rest and not (source and chosen):
        wanted = (not source) + (not chosen)
        rest = (
            [name for name in rest if is_text(table, name)]
            if len(rest) > wanted and table.named
            else rest
        )
        is_settled = config.header or config.source_field or config.target_field or languages
        if len(rest) != wanted or (table.named and asked.is_corpus and not is_settled):
            raise _unclear(table, "do not say which is the source and which its translation")
        source, chosen = source or rest[:1], chosen or rest[-1:]
    codes = [_language(side[0]) if side and table.named else None for side in (source, chosen)]
    return Columns(id_, next(iter(source), None), chosen, (codes[0], codes[1]))


def _pick(table: Table, rivals: list[list[str]], take_first: bool) -> list[str]:
    """Of the columns whose names could mean one thing, those that hold text."""
    rivals = list(filter(None, rivals))
    if len(rivals) < 2:
        return rivals[0] if rivals else []
    texts = [names for names in rivals if is_text(table, names[0])]
    if len(texts) != 1 and not take_first:
        raise _unclear(table, "could be read in two ways")
    picked = (texts or rivals)[0]
    others = [names[0] for names in rivals if names is not picked]
    table.notes.append(f"{table.path.name}: read the column '{picked[0]}', and not {some(others)}.")
    return picked


def _given(table: Table, fields: str | None, asked: Request, flag: str) -> list[str]:
    """A number counts the columns from 1. Another file than the corpus need not have them."""
    by_name = {name.lower(): name for name in table.columns}
    if table.named and asked.is_corpus:
        by_name = {str(n): name for n, name in enumerate(table.columns, 1)} | by_name
    names = [fields] if fields and fields.lower() in by_name else _split(fields)
    if missing := [name for name in names if name.lower() not in by_name]:
        if not asked.is_corpus:
            return []
        raise InputError(
            f"{table.path} has no field '{missing[0]}'; it has {some(table.columns, 12)}. "
            f"Give one of those to {flag}."
        )
    return [by_name[name.lower()] for name in names]


def _counts(table: Table, column: str) -> bool:
    """Whether it holds a different number, or code ending in one, in each row."""
    values = [str(row.cells.get(column, "")).strip() for row in table.rows]
    return len(set(values)) == len(values) and all(
        re.fullmatch(r"[\w.:-]*\d", value) for value in values
    )


def _by_language(table: Table, languages: dict[str, str], config: RunConfig) -> Columns | None:
    order = list(dict.fromkeys(languages.values()))
    source, target = (x and language_code(x) for x in (config.source_locale, config.target_locale))
    if len(order) == 2:
        order = order[::-1] if source == order[1] or target == order[0] else order
    elif source in order and target in order:
        order = [str(source), str(target)]
    else:
        return None
    sources, targets = (
        [name for name, code in languages.items() if code == wanted] for wanted in order
    )
    if not (source in order or target in order):
        table.notes.append(
            f"{table.path.name}: read {sources[0]} as the source and {some(targets)} as its "
            "translation. For the other way round, give --source-field."
        )
    return Columns(None, sources[0], targets, (order[0], order[1]))


def _unclear(table: Table, problem: str) -> InputError:
    first = table.rows[0].cells
    shown = (
        table.columns if table.named else [f"{n}: {first.get(n, '')!s:.20}" for n in table.columns]
    )
    return InputError(
        f"{table.path}: its columns ({some(shown, 12)}) {problem}. Give --source-field and "
        "--target-field, each a name or a number; or name them source and reference."
    )
