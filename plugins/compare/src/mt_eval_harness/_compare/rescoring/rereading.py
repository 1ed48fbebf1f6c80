"""What a log does not hold, read again from the files that it names."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._corpora.folds import split
from mt_eval_harness._corpora.selection import whole_corpus
from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.sources import located, settings_of
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._pipeline.training import OWN_ROLE
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import Log


class Seen(NamedTuple):
    pairs: Sequence[Entry]
    """Its training text, and its dictionary's terms. All the entries had these."""
    folds: Sequence[frozenset[int]]
    """If it was cross-validated: the positions in each fold, which had the other folds too."""


def what_was_seen(log: Log) -> Seen:
    """Raises InputError if a file is gone or has changed.

    For outputs that were made elsewhere, it is whatever --train and --dictionary named.
    """
    log, session = typed(log), Session()
    used = {r.role: r for r in log.pipeline_resources}
    corpus, is_external = log.to_corpus(), bool(log.config.hypotheses)
    config = attrs.evolve(RunConfig(**settings_of(log)), options={})
    inputs = Inputs(session, config, corpus, pins={role: r.pin for role, r in used.items()})
    pairs = []
    if "train" in used or (is_external and config.train):
        pairs += inputs.training_pairs("seen", inputs.warnings)
    if "dictionary" in used or (is_external and config.dictionary):
        terms = inputs.dictionary("seen", inputs.warnings)
        pairs += [Entry(n, term.source, term.targets) for n, term in enumerate(terms)]
    for role, now in inputs.ledger.by_role.items():
        if role in used and now.hash != used[role].hash:
            raise InputError(f"{now.name} has changed since the run.")
    if OWN_ROLE not in used:
        return Seen(pairs, ())
    if len(log.entries) < log.corpus.entry_count:
        raise InputError("The log holds only a part of the corpus that was trained on.")
    return Seen(pairs, split(corpus.entries, log.config.folds or 0, log.corpus.id))


def all_ids(log: Log) -> list[int | str]:
    """Those of its corpus's file, with the empty rows that the run left out."""
    log = typed(log)
    config = log.config
    if not any(w.code.startswith("empty-") and "--keep-empty" in w.message for w in log.warnings):
        return [entry.id for entry in log.entries]
    files: dict[str, Any] = {
        "corpus_path": config.corpus_path and located(log, config.corpus_path),
        "source_file": config.source_file and located(log, config.source_file),
        "reference_files": [located(log, path) for path in config.reference_files],
    }
    with contextlib.suppress(InputError):
        whole = whole_corpus(RunConfig(**settings_of(log) | files), Registry(), as_declared=True)
        sources = {entry.id: entry.source for entry in whole.entries}
        if all(sources.get(entry.id) == entry.source for entry in log.entries):
            return list(sources)
    raise InputError(
        f"{log.name} left out empty rows, and its corpus is gone or has changed, so its outputs "
        "cannot be lined up with the sources. Restore it, or run again with --keep-empty."
    )


def scoring_files(log: Log) -> dict[str, str]:
    """The analyser that the run was given, where it is now, as a setting of RunConfig."""
    log = typed(log)
    return {"fst": located(log, log.config.fst)} if log.config.fst else {}
