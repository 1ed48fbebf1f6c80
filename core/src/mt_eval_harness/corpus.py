"""Corpora: sources with their references."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._corpora.corpus import Corpus, Entry, NamedCorpus, Pin
from mt_eval_harness._plugins.registry import Registry, kept_registry
from mt_eval_harness.config import RunConfig

__all__ = [
    "Corpus",
    "Entry",
    "NamedCorpus",
    "Pin",
    "read_corpus",
    "read_outputs",
    "without_overlap",
]


def read_corpus(
    name: str | Path | None = None, *, pin: Pin | None = None, **settings: Any
) -> Corpus:
    """The corpus in that file or of that name, empty entries too. `settings` are RunConfig's."""
    from mt_eval_harness._corpora.selection import whole_corpus

    return whole_corpus(RunConfig(corpus_path=name, **settings), Registry(), pin=pin)


def read_outputs(
    path: str | Path, corpus: Corpus, warn: Callable[[str], None], **settings: Any
) -> list[str | None]:
    """A file such as `--hypotheses` takes: an output for each entry, or None where it has none."""

    reader = kept_registry().helper("files", f"Reading {path}")
    outputs = reader.Outputs(Path(path), corpus.entries, RunConfig(**settings))
    for note in outputs.notes:
        warn(note)
    return list(outputs.texts())


def without_overlap(pairs: Sequence[Entry], evaluation: Sequence[Entry]) -> list[Entry]:
    """The pairs that are safe to train on: none is, or nearly is, in the evaluation set.

    They lose any reference that is marked `not_for_training`.
    """
    from mt_eval_harness._corpora.load import trainable
    from mt_eval_harness._corpora.overlap import leaked

    dropped = set(leaked(pairs, evaluation))
    return [trainable(pair) for position, pair in enumerate(pairs) if position not in dropped]
