"""From a file or a name to a corpus that is ready to use."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._messages import choices, describe, some
from mt_eval_harness._reading.delimited import read_tsv_table
from mt_eval_harness._reading.records import read_json_table, read_jsonl_table
from mt_eval_harness._reading.table import Row, Table
from mt_eval_harness._registry import Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_lines
from mt_eval_harness.sharing import strictest, terms_of
from mt_eval_harness.text import nfc

_SOURCE = ("source", "src")
_REFERENCE = ("reference", "references", "ref", "target", "tgt", "translation")
_SURROGATE = re.compile("[\ud800-\udfff]")


def open_corpus(spec: str | Path, config: RunConfig, registry: Registry) -> Corpus:
    """The corpus in that file, or else of that name."""
    path = Path(spec).expanduser()
    if not path.is_file() and str(spec) in registry.names("corpora"):
        try:
            corpus: Corpus = registry.get("corpora", str(spec)).target.load()
        except Exception as error:
            raise InputError(f"Cannot load the corpus {spec}: {describe(error)}") from error
        return corpus
    if not path.exists():
        advice = "Check the path." if path.suffix else choices(str(spec), registry.names("corpora"))
        raise InputError(f"There is no file or named corpus '{spec}'. {advice}")
    source = (config.source_field,) if config.source_field else _SOURCE
    target = (config.target_field,) if config.target_field else _REFERENCE
    table = read_table(path, {name.lower() for name in (*source, *target)}, config.header)
    if not table.rows:
        raise InputError(f"{path} holds no entries.")
    keys = _column(table, source, "--source-field"), _column(table, target, "--target-field")
    return _described(table, _entries(table, *keys))


def read_table(path: Path, known: set[str], header: bool | None) -> Table:
    suffix = path.suffix.lower()
    if suffix == ".json":
        return read_json_table(path)
    if suffix in (".jsonl", ".ndjson"):
        return read_jsonl_table(path)
    if suffix in (".tsv", ".tab", ".txt"):
        return read_tsv_table(path, known, header)
    raise InputError(
        f"{path}: expected a .json, .jsonl or .tsv file. For parallel text, give --source-file "
        "and --reference-file (for training, --train and --train-reference-file)."
    )


def open_parallel(
    source: str | Path, references: Sequence[str | Path], config: RunConfig
) -> Corpus:
    """A corpus from files with one segment a line."""
    paths = [Path(file).expanduser() for file in (source, *references)]
    columns = [read_lines(path) for path in paths]
    for path, lines in zip(paths, columns, strict=True):
        if len(lines) != len(columns[0]):
            raise InputError(
                f"{paths[0]} has {len(columns[0])} lines but {path} has {len(lines)}. "
                "Parallel files need the same number of lines."
            )
    rows = enumerate(zip(*columns, strict=True))
    entries = tuple(Entry(number, row[0], row[1:]) for number, row in rows)
    terms = [terms_of(path, {}) for path in paths]
    stated = [item.sharing for item in terms if item.sharing]
    return Corpus(
        id=paths[0].stem,
        entries=entries,
        license=next((item.license for item in terms if item.license), None),
        sharing=strictest(stated) if stated else None,
    )


def cleaned(corpus: Corpus, normalize: bool) -> Corpus:
    """The corpus with its text trimmed and normalised, and empty references removed."""

    def clean(text: str) -> str:
        return (nfc(text) if normalize else text).strip()

    entries = tuple(
        Entry(e.id, clean(e.source), tuple(filter(None, map(clean, e.references))), e.extra)
        for e in corpus.entries
    )
    return attrs.evolve(corpus, entries=entries)


def _column(table: Table, names: Iterable[str], flag: str) -> str:
    present = list(dict.fromkeys(key for row in table.rows for key in row.cells))
    for name in names:
        for key in present:
            if key.lower() == name.lower():
                return key
    raise InputError(
        f"{table.path} has no field '{next(iter(names))}'; it has {some(present, 12)}. "
        f"Name the right one with {flag}."
    )


def _entries(table: Table, source: str, target: str) -> tuple[Entry, ...]:
    id_key = next((key for row in table.rows for key in row.cells if key.lower() == "id"), None)
    entries = []
    places: dict[str, str] = {}
    for number, row in enumerate(table.rows):
        id_ = number if id_key is None else row.cells.get(id_key)
        if isinstance(id_, bool) or not isinstance(id_, int | str) or id_ == "":
            raise InputError(
                f"{table.path}, {row.place}: its id is {id_!r}. Give every entry an integer or "
                "text id, or none of them."
            )
        if (first := places.setdefault(str(id_), row.place)) != row.place:
            raise InputError(
                f"{table.path}: {first} and {row.place} both have the id {id_!r}. Change one."
            )
        given = row.cells.get(target)
        listed = given if isinstance(given, list) else [given]
        references = tuple(_text(table, row, target, value) for value in listed)
        extra = {k: v for k, v in row.cells.items() if k not in (source, target, id_key)}
        entries.append(
            Entry(id_, _text(table, row, source, row.cells.get(source)), references, extra)
        )
    return tuple(entries)


def _text(table: Table, row: Row, key: str, value: Any) -> str:
    if isinstance(value, bool | list | dict) or _SURROGATE.search(str(value)):
        raise InputError(f"{table.path}, {row.place}: '{key}' must be text, not {value!r:.60}.")
    return "" if value is None else str(value)


def _described(table: Table, entries: tuple[Entry, ...]) -> Corpus:
    """The corpus under either header style: a `dataset` block, or `language_pair`."""
    about = {**table.about, **_block(table.about, "dataset")}
    pair = _block(about, "language_pair")

    def first(*values: Any) -> str | None:
        return next((str(v) for v in values if isinstance(v, str | int | float) and v != ""), None)

    terms = terms_of(table.path, about)
    return Corpus(
        id=first(about.get("id"), about.get("corpus_id"), about.get("name")) or table.path.stem,
        entries=entries,
        version=first(about.get("version")),
        source_locale=first(about.get("source_language"), pair.get("source")),
        target_locale=first(about.get("target_language"), pair.get("target")),
        license=terms.license,
        sharing=terms.sharing,
    )


def _block(about: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    block = about.get(key)
    return block if isinstance(block, dict) else {}
