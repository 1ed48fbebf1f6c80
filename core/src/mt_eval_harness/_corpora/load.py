"""From a file or a name to a corpus that is ready to use."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._base import option_types
from mt_eval_harness._base.messages import choices, describe
from mt_eval_harness._corpora import columns, first_rules, memory
from mt_eval_harness._corpora.cells import id_of, text_of, texts_of
from mt_eval_harness._corpora.corpus import Corpus, Entry, NamedCorpus
from mt_eval_harness._corpora.formats import read_table
from mt_eval_harness._corpora.names import REFERENCE, split_fields
from mt_eval_harness._corpora.records import with_nested
from mt_eval_harness._corpora.table import ReadOptions, Table
from mt_eval_harness._corpora.terms import terms_of
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.conventions import Convention
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand, unpacked
from mt_eval_harness.language import language_code
from mt_eval_harness.text import counted, nfc, tidy


class NotFetched(InputError):
    """A corpus that a plugin can download is not there yet."""

    def __init__(self, message: str, offer: NamedCorpus, path: Path) -> None:
        super().__init__(message)
        self.offer, self.path = offer, path


def open_corpus(
    spec: str | Path, config: RunConfig, registry: Registry, is_corpus: bool = True
) -> Corpus:
    """The corpus in that file, or else of that name. `is_corpus` is false for training text."""
    path, *others = expand(spec)
    if others:
        raise InputError(f"{spec} matches {len(others) + 1} files. Give one of them.")
    names = registry.names("corpora")
    if not path.is_file() and str(spec) in names:
        try:
            corpus: Corpus = registry.get("corpora", str(spec)).factory.load()
        except Exception as error:
            raise InputError(f"Cannot load the corpus {spec}: {describe(error)}") from error
        # It is public, so only a speaker's word can make it local-only.
        known = memory.recall((), ([entry.source, *entry.references] for entry in corpus.entries))
        if any(origin.kind == memory.WITHHELD for origin in known):
            corpus = attrs.evolve(corpus, sharing="local-only")
        return _turned(corpus) if asks_to_turn(config) else corpus
    if not path.exists():
        offer = registry.get("corpora", path.stem).factory if path.stem in names else None
        if offer and offer.fetch_command:
            raise NotFetched(
                f"There is no file {spec} yet. Get it with: {offer.fetch_command}", offer, path
            )
        advice = "Check the path." if path.suffix else choices(str(spec), names)
        raise InputError(f"There is no file or named corpus '{spec}'. {advice}")
    return recognised(
        _from_table(path, ReadOptions(config, REFERENCE, is_corpus), registry), registry
    )


def asks_to_turn(config: RunConfig) -> bool:
    """Whether the flags swap the two columns that a named corpus has."""
    flags = (config.source_field or "reference").lower(), (config.target_field or "source").lower()
    is_given = bool(config.source_field or config.target_field) and config.reading_rules > 1
    return is_given and flags == ("reference", "source")


def _turned(corpus: Corpus) -> Corpus:
    entries = tuple(
        Entry(e.id, next(iter(e.references), ""), (e.source,), e.extra) for e in corpus.entries
    )
    return attrs.evolve(_with_languages_swapped(corpus), entries=entries)


def _with_languages_swapped(corpus: Corpus) -> Corpus:
    """Its conventions were those of the side that is now the source."""
    source, target = corpus.source_locale, corpus.target_locale
    return attrs.evolve(corpus, source_locale=target, target_locale=source, conventions=())


def recognised(corpus: Corpus, registry: Registry) -> Corpus:
    """With what a plugin knows of it, if it is a copy of a named corpus."""
    for component in registry.all("corpora"):
        if recognise := getattr(component.factory, "recognise", None):
            corpus = recognise(corpus)
    return corpus


def cleaned(corpus: Corpus, normalize: bool) -> Corpus:
    """The corpus with its text trimmed and normalised, and empty references removed."""

    def clean(text: str) -> str:
        return (nfc(text) if normalize else text).strip()

    entries = tuple(
        Entry(e.id, clean(e.source), tuple(filter(None, map(clean, e.references))), e.extra)
        for e in corpus.entries
    )
    return attrs.evolve(corpus, entries=entries)


def for_training(corpus: Corpus) -> Corpus:
    """Its whole pairs, without the references that may not be trained on."""
    entries = list(map(trainable, corpus.entries))
    barred = sum(len(e.references) for e in corpus.entries) - sum(
        len(e.references) for e in entries
    )
    note = f"{corpus.id}: left out {counted(barred, 'translation')} marked not_for_training."
    pairs = tuple(entry for entry in entries if entry.source and any(entry.references))
    return attrs.evolve(corpus, entries=pairs, notes=(*corpus.notes, *([note] if barred else [])))


def trainable(entry: Entry) -> Entry:
    """Without the references that its field `not_for_training` names."""
    mark = entry.extra.get("not_for_training")
    if not mark or str(mark).lower() in ("false", "no", "0"):
        return entry
    named = {tidy(str(text)) for text in (mark if isinstance(mark, list) else [mark])}
    # Any other mark bars them all: it may be meant for one that was edited since.
    is_clear = named <= set(map(tidy, entry.references))
    kept = tuple(text for text in entry.references if is_clear and tidy(text) not in named)
    # A list or a record about them may quote them.
    extra = {key: value for key, value in entry.extra.items() if not isinstance(value, list | dict)}
    return attrs.evolve(entry, references=kept, extra=extra)


def find_columns(table: Table, options: ReadOptions) -> columns.Columns:
    find = columns.find if options.config.reading_rules > 1 else first_rules.find
    return find(table, options)


def _from_table(path: Path, options: ReadOptions, registry: Registry) -> Corpus:
    fields = split_fields(options.config.source_field) + split_fields(options.config.target_field)
    table = with_nested(read_table(path, options, registry), fields)
    if len(table.columns) == 1 and not table.named:
        raise InputError(
            f"{path} has one column. Put a tab, comma or semicolon between source and reference; "
            "or, for one sentence a line, give --source-file and --reference-file (for training, "
            "--train and --train-reference-file)."
        )
    found = find_columns(table, options)
    if found.source is None:
        raise InputError(f"{path} has no field 'source'. Name the right one with --source-field.")
    about = {**table.about, **_block(table.about, "dataset")}
    pair = _block(about, "language_pair")

    def first(*values: Any) -> str | None:
        return next((str(v) for v in values if isinstance(v, str | int | float) and v != ""), None)

    terms = terms_of(path, about, table.texts(), options.given_terms)
    corpus = Corpus(
        id=first(about.get("id"), about.get("corpus_id"), about.get("name")) or unpacked(path).stem,
        entries=_entries(table, found.id, found.source, found.targets),
        version=first(about.get("version")),
        source_locale=first(about.get("source_language"), pair.get("source")),
        target_locale=first(about.get("target_language"), pair.get("target")),
        license=terms.license,
        sharing=terms.sharing,
        credit=first(about.get("credit")),
        notes=tuple(table.notes),
        keep_empty=about.get("keep_empty") is True,
        normalize=about.get("normalize") is not False,
        conventions=option_types.convert(
            about.get("conventions") or [], tuple[Convention, ...], f"{path}: conventions"
        ),
    )
    return _in_languages_of(found, _usual_columns(table, options) if fields else None, corpus)


def _usual_columns(table: Table, options: ReadOptions) -> columns.Columns | None:
    """Those that would be read without the flags. The file's own languages are theirs."""
    plain = attrs.evolve(options.config, source_field=None, target_field=None)
    try:
        return find_columns(attrs.evolve(table, notes=[]), attrs.evolve(options, config=plain))
    except InputError:
        return None


def _in_languages_of(
    found: columns.Columns, usual: columns.Columns | None, corpus: Corpus
) -> Corpus:
    if usual and (found.source in usual.targets or usual.source in found.targets):
        corpus = _with_languages_swapped(corpus)

    def locale(declared: str | None, of_column: str | None, is_chosen: bool) -> str | None:
        is_other = declared and of_column and language_code(declared) != of_column
        return of_column if is_chosen and is_other else declared or of_column

    source, target = found.languages
    is_chosen = bool(usual) and found != usual
    return attrs.evolve(
        corpus,
        source_locale=locale(corpus.source_locale, source, is_chosen),
        target_locale=locale(corpus.target_locale, target, is_chosen),
    )


def _entries(
    table: Table, id_key: str | None, source: str, targets: list[str]
) -> tuple[Entry, ...]:
    entries = []
    places: dict[str, str] = {}
    used = {id_key, source, *targets}
    for number, row in enumerate(table.rows):
        id_ = number if id_key is None else id_of(table, row, id_key)
        if (first := places.setdefault(str(id_), row.place)) != row.place:
            raise InputError(
                f"{table.path}: {first} and {row.place} both have the id {id_!r}. Change one."
            )
        extra = {key: value for key, value in row.cells.items() if key not in used and value != ""}
        text = text_of(table, row, source, row.cells.get(source))
        entries.append(Entry(id_, text, texts_of(table, row, targets), extra))
    return tuple(entries)


def _block(about: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    block = about.get(key)
    return {name.lower(): value for name, value in block.items()} if isinstance(block, dict) else {}
