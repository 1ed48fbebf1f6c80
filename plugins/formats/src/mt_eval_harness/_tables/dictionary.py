"""Dictionaries, from the source language to the target."""

import re
from collections.abc import Callable
from itertools import product
from textwrap import shorten
from typing import Any

import attrs

from mt_eval_harness._convert import option_types
from mt_eval_harness._tables import columns
from mt_eval_harness._tables.cells import is_numbers, is_text, text_of, texts_of
from mt_eval_harness._tables.columns import Columns
from mt_eval_harness._tables.names import REFERENCE, named
from mt_eval_harness._tables.table import Choices, ReadOptions, Table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value
from mt_eval_harness.text import tidy

_REMARK = re.compile(r"[(\[（][^()\[\]（）]*[)\]）]")
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[，、،]| / ")
_NUMBER = re.compile(r"(?:^|(?<=\s))\d[.)]\s")
# The word before a verb's dictionary form, in the languages that dictionaries are most often in.
_INFINITIVE = re.compile(r"(?i)(?:to|å|att) (?!(?:the|an?|and|my|your) )(.+)")
_KIND = ("pos", "ps", "part of speech", "word class", "class", "category")
_SENSE = ("sense", "meaning", "definition", "description", "context")
_LONGEST_SENSE = 80
_MOST_WORDS = 3  # in an item of a list; a comma between longer parts belongs to a phrase


def senses(text: str) -> list[str]:
    """`hat, cap`, `bannock; bread`, `book (written)` and `to eat`. A sentence stays whole."""
    if text.isalpha() or (text.endswith((".", "?", "!", "。")) and not _NUMBER.match(text)):
        return [text]
    for _ in range(2):  # one may stand in another
        text = _REMARK.sub("", text)
    if _NUMBER.match(text) and len(_NUMBER.findall(text)) > 1:
        text = _NUMBER.sub(";", text)
    found = []
    for part in re.split("[;|；؛]", text):
        items = _COMMA.split(part)
        for item in items if all(len(item.split()) <= _MOST_WORDS for item in items) else [part]:
            sense = " ".join(item.split())
            found += [sense, *(verb.groups() if (verb := _INFINITIVE.fullmatch(sense)) else ())]
    return list(filter(None, found))


@attrs.frozen
class Terms:
    terms: tuple[Term, ...]
    table: Table
    reading: dict[str, Any]

    def content_hash(self) -> str:
        return hash_value([[term.source, term.targets, term.required] for term in self.terms])


def options_for_terms(config: RunConfig, choices: Choices) -> ReadOptions:
    if (config.source_field or "").isdigit():  # the corpus's column numbers are its own
        config = attrs.evolve(config, source_field=None, target_field=None)
    return ReadOptions(config, REFERENCE, has_remarks=True, choices=choices)


def terms_in(
    table: Table, options: ReadOptions, turn: bool, split: Callable[[str], list[str]] = senses
) -> Terms:
    """Rows with one source are its senses, and so are the parts of a list in a cell."""
    path, flag = table.path, next((n for n in table.columns if n.lower() == "required"), None)
    chosen = options.choices.of("columns", lambda: _columns(table, flag, options))
    source_key, target_keys = str(chosen["source"]), chosen["targets"]
    found: dict[str, dict[str, str]] = {}
    about = _about_columns(table, [source_key, *target_keys, str(flag)])
    required: set[str] = set()
    for row in table.rows:
        source, *texts = (row.cells.get(name) for name in (source_key, *target_keys))
        if not all(type(text) is str and text.isprintable() for text in (source, *texts)):
            source = text_of(table, row, source_key, source)
            texts = list(texts_of(table, row, target_keys))
        sources = list(filter(None, split(tidy(str(source)))))
        targets = [own for text in texts for own in _targets(tidy(str(text)), split)]
        sources, targets = (targets, sources) if turn else (sources, targets)
        glosses = " ".join(map(str, texts)) if turn else str(source)
        note = _note([str(row.cells.get(name) or "") for name in about], glosses)
        for headword, target in product(sources, targets):
            own = [part for part in note if part.casefold() != headword.casefold()]
            found.setdefault(headword, {}).setdefault(target, "; ".join(own))
        mark = str(row.cells.get(flag) or "").strip().lower() if flag and targets else ""
        if mark in ("x", "y", "required") or (
            mark and option_types.convert(mark, bool, f"{path}, {row.place}: required")
        ):
            required.update(sources)
    if not found:
        raise InputError(f"{path} holds no terms. Give a source and a target on each row.")
    terms = (
        Term(word, tuple(own), word in required, tuple(own.values()) if any(own.values()) else ())
        for word, own in found.items()
    )
    return Terms(tuple(terms), table, options.choices.made | {"turned": turn})


def _about_columns(table: Table, used: list[str]) -> list[str]:
    """Those with a part of speech or a sense. With no header, the first is a column of labels."""
    rest = [name for name in table.columns if name not in used]
    if table.named:
        return [*named(rest, _KIND)[:1], *named(rest, _SENSE)[:1]]
    return [name for name in rest if not is_numbers(table, name) and not is_text(table, name)][:1]


def _note(cells: list[str], gloss: str) -> list[str]:
    """With any remark in the gloss, as in `book (written)`, which tells its sense."""
    parts = [tidy(cell) for cell in cells if cell.strip() not in ("", "NA", "-")]
    remarks = (remark[1:-1].strip() for remark in _REMARK.findall(gloss))
    parts += [remark for remark in remarks if not any(remark in part for part in parts)]
    return [
        shorten(part, _LONGEST_SENSE, placeholder="…") if len(part) > _LONGEST_SENSE else part
        for part in parts
    ]


def _columns(table: Table, flag: str | None, options: ReadOptions) -> Columns:
    usable = [name for name in table.columns if name != flag]
    if not table.named and len(usable) > 2:  # what follows the first two is comment
        usable = [name for name in usable if not is_numbers(table, name)]
        if any(is_text(table, n) for n in usable[2:]) and not all(
            is_text(table, n) for n in usable[:2]
        ):
            raise InputError(
                f"{table.path}: it is unclear which two columns hold the terms. Add a first row "
                "that names them source and target, or those that --source-field and "
                "--target-field name."
            )
        usable = usable[:2]
    found = columns.find(attrs.evolve(table, columns=usable), options) if len(usable) > 1 else None
    if found is None or found["source"] is None or not found["targets"]:
        raise InputError(f"{table.path} holds no terms. Give a source and a target on each row.")
    return found


def _targets(text: str, split: Callable[[str], list[str]]) -> list[str]:
    """`;` and `|` part translations even where these are sentences."""
    parts = (part.strip() for own in split(text) for part in re.split("[;|]", own))
    return list(filter(None, parts))
