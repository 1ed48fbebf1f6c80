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

# Each tuple is best first. Of several kinds of name in one table, only the best counts.
_SOURCE = ("source", "src", "headword", "original", "term", "input", "sentence", "text", "word")
REFERENCE = ("reference", "ref", "target", "tgt", "expected", "gold", "translation", "output")
OUTPUT = ("predicted", "prediction", "hypothesis", "hyp", "output", "mt", "translation", "target")
_ID = ("id", "entry id", "segment id", "sentence id")
_ABOUT = (
    "difficulty",
    "domain",
    "provenance",
    "register",
    "context",
    "note",
    "comment",
    "metadata",
)
_FILLER = re.compile(r"\b(text|sentence|segment|string|term|word|phrase|version|\d+|[a-d])$")
# The languages that low-resource work is mostly done from, as spreadsheets in them name them.
_OWN_NAMES = {"espanol": "spa", "castellano": "spa", "ingles": "eng", "anglais": "eng"}
_OWN_NAMES |= {"francais": "fra", "portugues": "por", "norsk": "nob", "deutsch": "deu"}
_OWN_NAMES |= {"nahuatl": "nah", "sami": "smi", "samisk": "smi", "русскии": "rus"}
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
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", letters).lower()
    plain = " ".join(re.findall(r"[^\W_]+", spaced))
    for _ in range(2):
        plain = _FILLER.sub("", plain).strip() or plain
    return (
        plain[:-1] if plain[:-1] in (*_SOURCE, *REFERENCE, *_ABOUT) and plain[-1] == "s" else plain
    )


def named(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    return next(filter(None, ([c for c in columns if _plain(c) == name] for name in names)), [])


def _language(name: str) -> str | None:
    """The language that a column is named after, as in "Plains Cree", "en_text" or "Cree (SRO)"."""
    if len(name) > 40 or _plain(name) in (
        *_ID,
        *_SOURCE,
        *REFERENCE,
        *_ABOUT,
        "no",
        "label",
        "pos",
    ):
        return None
    plain = _plain(re.sub(r"\(.*\)", "", name))
    plain = re.sub(rf"^(source|target) | ({'|'.join(REFERENCE)})$", "", plain)
    tag = re.fullmatch(r"([a-z]{2,3})[-_][A-Za-z]{2,4}", name.strip())
    found = iso_language(name.strip()) or iso_language(tag[1] if tag else plain)
    return _OWN_NAMES.get(plain) or (found.code if found else None)


def request(config: RunConfig, targets: Sequence[str], is_corpus: bool = False) -> Request:
    given = {name.lower() for name in (*_split(config.source_field), *_split(config.target_field))}
    locales = {language_code(x) for x in (config.source_locale, config.target_locale) if x}

    def is_header(cells: list[str]) -> bool | None:
        names = [cell.strip() for cell in cells if cell.strip()]
        if any(len(name) > 60 or name[-1] in ".?!" for name in names if name.lower() != "no."):
            return False
        if any(name.lower() in given and not name.isdigit() for name in names):
            return True
        roles = [bool(named(names, kind)) for kind in (_ID, _SOURCE, targets, _ABOUT)]
        languages = set(filter(None, map(_language, names)))
        sure = languages & (_WIDE | locales)
        if sum(roles) + (len(languages) if sure else 0) >= 2:
            return True
        if len(names) == 1:
            return _plain(names[0]) in ("source", *targets[:4])
        plain = roles[0] or named(names, (*_SOURCE[:2], *targets[:4]))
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
    if not table.named and len(free) > (not source) + (not chosen) and _counts(table, free[0]):
        id_, free = free[0], free[1:]
    named_source, named_targets = named(free, _SOURCE)[:1], named(free, targets)
    wide = [name for name in free if table.named and _language(name) in _WIDE]
    # In a spreadsheet, "Source" is often where a sentence came from.
    if (
        wide
        and not source
        and named_source
        and named_targets
        and table.columns.index(wide[0]) < table.columns.index(named_source[0])
    ):
        raise _unclear(table, "could be read in two ways")
    if not (source or chosen or (named_source and named_targets)) and (
        found := _by_language(table, free, config)
    ):
        return attrs.evolve(found, id=id_)
    source, chosen = source or named_source, chosen or named_targets
    rest = [name for name in free if name not in (*source, *chosen) and not named([name], _ABOUT)]
    if rest and not (source and chosen):
        if len(rest) != (not source) + (not chosen) or (
            table.named and asked.is_corpus and not _is_settled(rest, config)
        ):
            raise _unclear(table, "do not say which is the source and which its translation")
        source, chosen = source or rest[:1], chosen or rest[-1:]
    languages = [
        _language(name) if table.named else None for name in (*source[:1], *chosen[:1], "", "")
    ]
    return Columns(id_, next(iter(source), None), chosen, (languages[0], languages[1]))


def _is_settled(rest: list[str], config: RunConfig) -> bool:
    """Whether columns of unknown names may be taken in their order."""
    return bool(
        config.header or config.source_field or config.target_field or any(map(_language, rest))
    )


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


def _by_language(table: Table, free: list[str], config: RunConfig) -> Columns | None:
    languages = {name: code for name in free if table.named and (code := _language(name))}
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
            f"{table.path.name}: read '{sources[0]}' as the source and '{targets[0]}' as its "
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
