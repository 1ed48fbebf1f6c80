"""Which of a table's columns hold the ids, the sources and the translations."""

import re

import attrs

from mt_eval_harness._corpora.names import (
    ABOUT,
    ID,
    SOURCE,
    language_of,
    languages_of,
    named,
    split_fields,
)
from mt_eval_harness._corpora.table import ReadOptions, Table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.text import short_list


@attrs.frozen
class Columns:
    id: str | None
    source: str | None
    targets: list[str]
    languages: tuple[str | None, str | None] = (None, None)
    """Where the columns are named after them."""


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


def id_column(table: Table) -> str | None:
    return next(iter(named(table.columns, ID)), None) if table.named else None


def find(table: Table, options: ReadOptions) -> Columns:
    """By the user's flags, by the columns' names, by their languages, or by their order."""
    config, targets, id_ = options.config, options.targets, id_column(table)
    source = _given(table, config.source_field, options, "--source-field")[:1]
    chosen = _given(table, config.target_field, options, "--target-field")
    free = [name for name in table.columns if name not in (id_, *source, *chosen)]
    if not table.named and len(free) > 1 and _counts(table, free[0]) and is_text(table, free[1]):
        id_, free = free[0], free[1:]
    languages = languages_of(free, config) if table.named else {}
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
        wanted = 1 if source or chosen else 2
        rest = (
            [name for name in rest if is_text(table, name)]
            if len(rest) > wanted and table.named
            else rest
        )
        is_settled = config.header or config.source_field or config.target_field or languages
        if len(rest) != wanted or (table.named and options.is_corpus and not is_settled):
            raise _unclear(table, "do not say which is the source and which its translation")
        source, chosen = source or rest[:1], chosen or rest[-1:]
    codes = [language_of(side[0]) if side and table.named else None for side in (source, chosen)]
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
    table.notes.append(
        f"{table.path.name}: read the column '{picked[0]}', and not {short_list(others)}."
    )
    return picked


def _given(table: Table, fields: str | None, options: ReadOptions, flag: str) -> list[str]:
    """A number counts the columns from 1. Another file than the corpus need not have them."""
    by_name = {name.lower(): name for name in table.columns}
    if table.named and options.is_corpus:
        by_name = {str(n): name for n, name in enumerate(table.columns, 1)} | by_name
    names = [fields] if fields and fields.lower() in by_name else split_fields(fields)
    if missing := [name for name in names if name.lower() not in by_name]:
        if not options.is_corpus:
            return []
        raise InputError(
            f"{table.path} has no field '{missing[0]}'; it has {short_list(table.columns, 12)}. "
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
            f"{table.path.name}: read {sources[0]} as the source and {short_list(targets)} as its "
            "translation. For the other way round, give --source-field."
        )
    return Columns(None, sources[0], targets, (order[0], order[1]))


def _unclear(table: Table, problem: str) -> InputError:
    first = table.rows[0].cells
    shown = (
        table.columns if table.named else [f"{n}: {first.get(n, '')!s:.20}" for n in table.columns]
    )
    return InputError(
        f"{table.path}: its columns ({short_list(shown, 12)}) {problem}. Give --source-field and "
        "--target-field, each a name or a number; or name them source and reference."
    )
