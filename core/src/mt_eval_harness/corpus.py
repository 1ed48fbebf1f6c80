"""Corpora: sources with their references."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._corpora.corpus import Corpus, Entry, NamedCorpus
from mt_eval_harness.config import RunConfig, Sharing

__all__ = [
    "Corpus",
    "Entry",
    "NamedCorpus",
    "read_corpus",
    "read_outputs",
    "terms_of",
    "withhold",
    "without_overlap",
]


def read_corpus(name: str | Path | None = None, **settings: Any) -> Corpus:
    """The corpus in that file or of that name, empty entries too. `settings` are RunConfig's."""
    from mt_eval_harness._corpora.selection import whole_corpus
    from mt_eval_harness._plugins.registry import Registry

    return whole_corpus(RunConfig(corpus_path=name, **settings), Registry())


def read_outputs(
    path: str | Path, corpus: Corpus, warn: Callable[[str], None], **settings: Any
) -> list[str | None]:
    """A file such as `--hypotheses` takes: an output for each entry, or None where it has none."""
    from mt_eval_harness._corpora.outputs import Outputs
    from mt_eval_harness._plugins.registry import Registry

    outputs = Outputs(Path(path), corpus.entries, RunConfig(**settings), Registry())
    for note in outputs.notes:
        warn(note)
    return outputs.texts()


def terms_of(path: str | Path, *, withheld: bool = True) -> Sharing | None:
    """The sharing terms of a file of any kind. `withheld` is as for `logs.sharing_terms`."""
    from mt_eval_harness._corpora.marking import terms_of_file
    from mt_eval_harness._corpora.terms import stated_terms
    from mt_eval_harness._plugins.registry import Registry

    found = terms_of_file(Path(path), Registry())
    return stated_terms(Path(path)).sharing if found.is_withheld and not withheld else found.sharing


def withhold(review: Path, entries: Iterable[Entry]) -> None:
    """Make these entries local-only on this machine, in place of any that this review had."""
    from mt_eval_harness._corpora import memory

    memory.withhold(review.resolve(), [[entry.source, *entry.references] for entry in entries])


def without_overlap(pairs: Sequence[Entry], evaluation: Sequence[Entry]) -> list[Entry]:
    """The pairs that are safe to train on: none is, or nearly is, in the evaluation set.

    They lose any reference that is marked `not_for_training`.
    """
    from mt_eval_harness._corpora.load import trainable
    from mt_eval_harness._corpora.overlap import leaked

    dropped = set(leaked(pairs, evaluation))
    return [trainable(pair) for position, pair in enumerate(pairs) if position not in dropped]
