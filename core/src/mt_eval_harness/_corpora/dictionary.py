"""Dictionaries, from the source language to the target."""

import re
from collections.abc import Callable
from pathlib import Path

import attrs

from mt_eval_harness._base import option_types
from mt_eval_harness._corpora import contents, first_rules
from mt_eval_harness._corpora.cells import text_of, texts_of
from mt_eval_harness._corpora.formats import read_table
from mt_eval_harness._corpora.load import find_columns
from mt_eval_harness._corpora.names import REFERENCE
from mt_eval_harness._corpora.senses import senses
from mt_eval_harness._corpora.table import ReadOptions, Table
from mt_eval_harness._corpora.terms import SharingTerms, terms_of
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value
from mt_eval_harness.text import nfc


@attrs.frozen
class Dictionary:
    terms: tuple[Term, ...]
    notes: list[str]
    stated: SharingTerms
    may_be_turned: bool = False
    """Whether its format has no source side, and the run's languages did not choose one."""

    def content_hash(self) -> str:
        return hash_value([[term.source, term.targets, term.required] for term in self.terms])


def read_dictionary(
    path: Path, config: RunConfig, registry: Registry, turn: bool = False
) -> Dictionary:
    """Rows with one source are its senses, and so are the parts of a list in a cell."""
    numbered = (config.source_field or "").isdigit()  # the corpus's column numbers are its own
    config = attrs.evolve(config, source_field=None, target_field=None) if numbered else config
    options = ReadOptions(config, REFERENCE, has_remarks=True)
    table = read_table(path, options, registry)
    flag = next((name for name in table.columns if name.lower() == "required"), None)
    source_key, target_keys = _columns(table, flag, options)
    split = senses if config.reading_rules > 1 else lambda text: [text]
    found: dict[str, list[str]] = {}
    required: set[str] = set()
    for row in table.rows:
        source, *texts = (row.cells.get(name) for name in (source_key, *target_keys))
        if not all(type(text) is str and text.isprintable() for text in (source, *texts)):
            source = text_of(table, row, source_key, source)
            texts = list(texts_of(table, row, target_keys))
        sources = list(filter(None, split(_clean(str(source)))))
        targets = [own for text in texts for own in _targets(_clean(str(text)), split)]
        sources, targets = (targets, sources) if turn else (sources, targets)
        for headword in sources if targets else ():
            found.setdefault(headword, []).extend(targets)
        mark = str(row.cells.get(flag) or "").strip().lower() if flag and targets else ""
        if mark in ("x", "y", "required") or (
            mark and option_types.convert(mark, bool, f"{path}, {row.place}: required")
        ):
            required.update(sources)
    if not found:
        raise InputError(f"{path} holds no terms. Give a source and a target on each row.")
    terms = (Term(word, tuple(dict.fromkeys(own)), word in required) for word, own in found.items())
    stated = terms_of(path, table.about, table.texts())
    is_open = table.about.get("either_way") is True
    return Dictionary(tuple(terms), table.notes, stated, is_open)


def _columns(table: Table, flag: str | None, options: ReadOptions) -> tuple[str, list[str]]:
    usable = [name for name in table.columns if name != flag]
    if not table.named and len(usable) > 2:
        # Numbers and parts of speech aside, what follows the first two columns is comment.
        is_text = (contents if options.config.reading_rules > 1 else first_rules).is_text
        worded = [name for name in usable if is_text(table, name)]
        usable = (worded if len(worded) > 1 else usable)[:2]
        if usable != table.columns[:2]:
            table.notes.append(
                f"{table.path.name}: read columns {' and '.join(usable)} as term and translation."
            )
    found = find_columns(attrs.evolve(table, columns=usable), options) if len(usable) > 1 else None
    if found is None or found.source is None or not found.targets:
        raise InputError(f"{table.path} holds no terms. Give a source and a target on each row.")
    return found.source, found.targets


def _targets(text: str, split: Callable[[str], list[str]]) -> list[str]:
    """`;` and `|` part translations even where these are sentences."""
    parts = (part.strip() for own in split(text) for part in re.split("[;|]", own))
    return list(filter(None, parts))


def _clean(text: str) -> str:
    return text if text.isascii() and text.isalpha() else " ".join(nfc(text).split())
