"""Scoring outputs outside any run. `runner.score_outputs` gives the contract."""

from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._corpora.corpus import Corpus, Pin
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.model import LogEntry, Result
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import score
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import nfc


def score_outputs(
    outputs: Sequence[str | None],
    corpus: Corpus,
    literal: bool,
    pins: Mapping[str, Pin] | None,
    settings: Mapping[str, Any],
) -> dict[str, Any]:
    has_references = all(entry.references for entry in corpus.entries)
    if not (outputs and len(outputs) == len(corpus.entries) and has_references):
        raise InputError(f"Give one output, and a reference, for each entry of {corpus.id}.")
    config = RunConfig(**{"normalize": corpus.normalize, **settings})
    inputs = Inputs(Session(), config, corpus, pins=pins)
    entries = []
    for index, (entry, output) in enumerate(zip(corpus.entries, outputs, strict=True)):
        text = nfc(output or "") if config.normalize else output or ""
        result = Result(entry.id, text, "failed" if output is None else None)
        entries.append(LogEntry.of(index, entry, result))
    metrics = MetricSet(inputs, is_literal=literal)
    scored, entries = score(metrics, entries)
    return {
        **unstructure(scored),
        "entries": unstructure(entries),
        "config": {
            "normalize": config.normalize,
            "fold_spelling": config.fold_spelling,
            "conventions": metrics.conventions,
        },
        "resources": unstructure(inputs.ledger.resources),
        "warnings": unstructure(inputs.warnings.items),
    }
