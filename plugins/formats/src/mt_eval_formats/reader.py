"""Core's helper `files`, which reads all but core's own JSON.

`is_corpus` is false for training text, of which the flags settle only what is in doubt.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import attrs

from mt_eval_formats import upgrade
from mt_eval_formats.cldf_dictionary import dictionary_at
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness._tables import columns
from mt_eval_harness._tables.corpora import (
    asks_to_turn,
    corpus_of,
    reversed_corpus,
    reversed_pairs,
    turned,
)
from mt_eval_harness._tables.dictionary import Terms, options_for_terms
from mt_eval_harness._tables.fitting import Dictionary, facing, fitted
from mt_eval_harness._tables.formats import is_table, read_table
from mt_eval_harness._tables.lines import Side, joined, read_lines
from mt_eval_harness._tables.names import REFERENCE
from mt_eval_harness._tables.outputs import Outputs
from mt_eval_harness._tables.table import Choices, ReadOptions
from mt_eval_harness.config import RunConfig, each_file
from mt_eval_harness.corpus import Corpus, Pin
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand

__all__ = [
    "Outputs",
    "check_fields",
    "corpus",
    "dictionary",
    "is_table",
    "named",
    "parallel",
    "reversed_corpus",
    "reversed_pairs",
]

T = TypeVar("T")
Reading = Mapping[str, Any] | None


def corpus(path: Path, config: RunConfig, is_corpus: bool, pin: Pin | None) -> Corpus:
    def read(recorded: Reading) -> Corpus:
        own = attrs.evolve(options, choices=Choices(recorded))
        return corpus_of(read_table(path, own), own)

    options = ReadOptions(config, REFERENCE, is_corpus)
    return _as_pinned(read, pin, upgrade.corpora(path, options))


def parallel(paths: Sequence[Path], config: RunConfig, is_corpus: bool, pin: Pin | None) -> Corpus:
    def read(recorded: Reading) -> Corpus:
        choices = [Choices(recorded and recorded["files"][n]) for n in range(len(paths))]
        sides = [
            Side.of(path, n == 0, attrs.evolve(options, choices=choices[n]))
            for n, path in enumerate(paths)
        ]
        reading = {"files": [own.made for own in choices]}
        return attrs.evolve(joined(sides, options.given_terms), reading=reading)

    options = ReadOptions(config, REFERENCE, is_corpus)
    return _as_pinned(read, pin, upgrade.parallel(paths, options))


def named(corpus: Corpus, config: RunConfig) -> Corpus:
    return turned(corpus) if asks_to_turn(config) else corpus


def dictionary(path: Path, config: RunConfig, corpus: Corpus, pin: Pin | None) -> Dictionary:
    def read(recorded: Reading) -> Terms:
        options = options_for_terms(config, Choices(recorded))
        table = dictionary_at(path, config) or read_table(path, options)
        return facing(references if config.reverse else sources, table, options)

    sources = [entry.source for entry in corpus.entries]
    references = [text for entry in corpus.entries for text in entry.references]
    earlier = upgrade.dictionaries(path, options_for_terms(config, Choices()))
    return fitted(_as_pinned(read, pin, earlier), sources, config.reverse)


def _as_pinned(read: Callable[[Reading], T], pin: Pin | None, earlier: Iterator[T]) -> T:
    """With the recorded choices, today's, or an earlier release's: whichever gives the pinned hash.

    If none does, the file has changed. The caller then sees today's reading, and says so.
    """
    if pin:
        is_recorded = pin.reading is not None and upgrade.EARLIER not in pin.reading
        for recorded in [pin.reading, None] if is_recorded else [None]:
            with contextlib.suppress(Exception):  # the record may be of another form of the file
                if pin.fits(found := read(recorded)):
                    return found
        if not is_recorded and (fitting := next(filter(pin.fits, earlier), None)):
            return fitting
    return read(None)


def check_fields(config: RunConfig) -> None:
    """A named corpus and plain lines have no columns to choose among, but other files may."""
    name = str(config.corpus_path)
    is_named = name in Registry().names("corpora") and not Path(name).is_file()
    if is_named and asks_to_turn(config):
        return
    sides = [config.source_file], config.reference_files
    others = *each_file(config.train), *each_file(config.train_reference_file), config.dictionary
    flags = ("source", config.source_field), ("target", config.target_field)
    for (side, field), own in zip(flags, sides, strict=True):
        if not field or (config.corpus_path and not is_named):
            continue
        if is_named and field.lower() == {"source": "source", "target": "reference"}[side]:
            continue
        files = [path for name in (*own, *others) if name for path in expand(name)]
        if not any(_has_column(path, field, config) for path in files):
            why = (
                f"{config.corpus_path} has only the columns source and reference, which you can "
                "swap with --reverse"
                if is_named
                else "Files with one sentence a line have none. To swap the sides, give --reverse"
            )
            raise InputError(f"--{side}-field {field}: no file has that column. {why}.")


def _has_column(path: Path, field: str, config: RunConfig) -> bool:
    options = ReadOptions(config, REFERENCE, is_corpus=True)
    try:
        if not is_table(path) and read_lines(path, config):
            return False
        return bool(columns.given(read_table(path, options), field, options, ""))
    except InputError:
        return False
