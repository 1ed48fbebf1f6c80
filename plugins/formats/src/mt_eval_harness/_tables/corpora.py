"""A table as a corpus."""

import attrs

from mt_eval_harness._corpora.corpus import Corpus, Entry
from mt_eval_harness._corpora.json_corpus import described
from mt_eval_harness._tables import columns
from mt_eval_harness._tables.cells import id_of, text_of, texts_of
from mt_eval_harness._tables.names import language_of, own_name, split_fields
from mt_eval_harness._tables.records import with_nested
from mt_eval_harness._tables.table import ReadOptions, Table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code


def corpus_of(table: Table, options: ReadOptions) -> Corpus:
    config, path = options.config, table.path
    fields = split_fields(config.source_field) + split_fields(config.target_field)
    table = with_nested(table, fields)
    if len(table.columns) == 1 and not table.named:
        raise InputError(
            f"{path} has one column. Put a tab, comma or semicolon between source and reference; "
            "or, for one sentence a line, give --source-file and --reference-file (for training, "
            "--train and --train-reference-file)."
        )
    found = options.choices.of("columns", lambda: columns.find(table, options))
    if found["source"] is None:
        raise InputError(f"{path} has no field 'source'. Name the right one with --source-field.")
    entries = entries_of(table, found["id"], found["source"], found["targets"])
    corpus = described(path, table.about, entries, table.texts(), options.given_terms)
    corpus = attrs.evolve(corpus, notes=tuple(table.notes), reading=options.choices.made)
    return _in_languages_of(found, _usual_columns(table, options) if fields else None, corpus)


def _usual_columns(table: Table, options: ReadOptions) -> columns.Columns | None:
    """Those that would be read without the flags. The file's own languages are theirs."""
    plain = attrs.evolve(options.config, source_field=None, target_field=None)
    try:
        return columns.find(attrs.evolve(table, notes=[]), attrs.evolve(options, config=plain))
    except InputError:
        return None


def _in_languages_of(
    found: columns.Columns, usual: columns.Columns | None, corpus: Corpus
) -> Corpus:
    if usual and (found["source"] in usual["targets"] or usual["source"] in found["targets"]):
        corpus = with_languages_swapped(corpus)

    def locale(declared: str | None, of_column: str | None, is_chosen: bool) -> str | None:
        is_other = declared and of_column and language_code(declared) != of_column
        return of_column if is_chosen and is_other else declared or of_column

    tags = [name and language_of(name) for name in (found["source"], *found["targets"], None)]
    source, target = (tag.language if tag else None for tag in tags[:2])
    is_chosen = bool(usual) and found != usual
    name = own_name(found["targets"][0], bool(source)) if found["targets"] else None
    return attrs.evolve(
        corpus,
        source_locale=locale(corpus.source_locale, source, is_chosen),
        target_locale=locale(corpus.target_locale, target, is_chosen),
        target_name=corpus.target_name or name,
    )


def entries_of(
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


def asks_to_turn(config: RunConfig) -> bool:
    """Whether the flags swap the two columns that a named corpus has."""
    flags = (config.source_field or "reference").lower(), (config.target_field or "source").lower()
    return bool(config.source_field or config.target_field) and flags == ("reference", "source")


def turned(corpus: Corpus) -> Corpus:
    """Gold analyses were of the side that is now the source."""
    entries = tuple(
        Entry(
            entry.id,
            next(iter(entry.references), ""),
            (entry.source,) if entry.source else (),
            {key: value for key, value in entry.extra.items() if key != "analyses"},
        )
        for entry in corpus.entries
    )
    return attrs.evolve(with_languages_swapped(corpus), entries=entries)


def reversed_corpus(corpus: Corpus) -> Corpus:
    """For --reverse."""
    if not any(entry.references for entry in corpus.entries):
        raise InputError(
            f"{corpus.id} has no references, so --reverse leaves nothing to translate. Give text "
            "in both languages, or turn your other files round instead."
        )
    notes = list(corpus.notes)
    if any(entry.references[1:] for entry in corpus.entries):
        notes.append("With --reverse, only the first reference of an entry becomes a source.")
    return attrs.evolve(turned(corpus), id=f"{corpus.id}-reversed", notes=tuple(notes))


def reversed_pairs(corpus: Corpus) -> Corpus:
    """For --reverse: each reference of training text makes a pair."""
    pairs = (attrs.evolve(e, references=(text,)) for e in corpus.entries for text in e.references)
    return turned(attrs.evolve(corpus, entries=tuple(pairs)))


def with_languages_swapped(corpus: Corpus) -> Corpus:
    """Its conventions were those of the side that is now the source."""
    source, target = corpus.source_locale, corpus.target_locale
    return attrs.evolve(
        corpus, source_locale=target, target_locale=source, conventions=(), target_name=None
    )
