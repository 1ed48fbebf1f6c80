"""Dictionaries, from the source language to the target."""

from pathlib import Path

import attrs

from mt_eval_harness._base import option_types
from mt_eval_harness._corpora import columns
from mt_eval_harness._corpora.cells import text_of, texts_of
from mt_eval_harness._corpora.formats import read_table
from mt_eval_harness._corpora.names import REFERENCE
from mt_eval_harness._corpora.table import ReadOptions
from mt_eval_harness._corpora.terms import SharingTerms, terms_of
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import nfc


def read_dictionary(
    path: Path, config: RunConfig, registry: Registry
) -> tuple[tuple[Term, ...], list[str], SharingTerms]:
    """The terms, notes on how they were read, and where they may be sent.

    Rows with one source are its senses, and so are the parts of a target between ; or |.
    """
    numbered = (config.source_field or "").isdigit()  # the corpus's column numbers are its own
    config = attrs.evolve(config, source_field=None, target_field=None) if numbered else config
    options = ReadOptions(config, REFERENCE, has_remarks=True)
    table = read_table(path, options, registry)
    flag = next((name for name in table.columns if name.lower() == "required"), None)
    usable = [name for name in table.columns if name != flag]
    if not table.named and len(usable) > 2:
        # Numbers and parts of speech aside, what follows the first two columns is comment.
        worded = [name for name in usable if columns.is_text(table, name)]
        usable = (worded if len(worded) > 1 else usable)[:2]
        if usable != table.columns[:2]:
            table.notes.append(
                f"{path.name}: read columns {' and '.join(usable)} as term and translation."
            )
    found = columns.find(attrs.evolve(table, columns=usable), options) if len(usable) > 1 else None
    if found is None or found.source is None or not found.targets:
        raise InputError(f"{path} holds no terms. Give a source and a target on each row.")
    senses: dict[str, list[str]] = {}
    required = set()
    for row in table.rows:
        source, *texts = (row.cells.get(name) for name in (found.source, *found.targets))
        if not all(type(text) is str and text.isprintable() for text in (source, *texts)):
            source = text_of(table, row, found.source, source)
            texts = list(texts_of(table, row, found.targets))
        source = _clean(str(source))
        targets = "|".join(map(str, texts)).replace(";", "|").split("|")
        if source and (parts := list(filter(None, map(_clean, targets)))):
            senses.setdefault(source, []).extend(parts)
            mark = str(row.cells.get(flag) or "").strip().lower() if flag else ""
            if mark in ("x", "y", "required") or (
                mark and option_types.convert(mark, bool, f"{path}, {row.place}: required")
            ):
                required.add(source)
    if not senses:
        raise InputError(f"{path} holds no terms. Give a source and a target on each row.")
    terms = (
        Term(source, tuple(dict.fromkeys(parts)), source in required)
        for source, parts in senses.items()
    )
    return tuple(terms), table.notes, terms_of(path, table.about)


def _clean(text: str) -> str:
    return text if text.isascii() and text.isalpha() else " ".join(nfc(text).split())
