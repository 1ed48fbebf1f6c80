"""What a run would do, with nothing translated, sent or written."""

import asyncio
from collections.abc import Sequence
from typing import Any

from mt_eval_harness._jobs.running.run import Run
from mt_eval_harness._jobs.running.runs import prepare
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness.config import RunConfig


def plans(configs: Sequence[RunConfig], ablate: bool) -> list[dict[str, Any]]:
    return [_plan(run) for group in prepare(configs, ablate, dry_run=True) for run in group]


def _plan(run: Run) -> dict[str, Any]:
    corpus, ledger = run.selection.corpus, run.builder.resources.ledger
    # With folds, the first's pipeline stands in for the others: a preview sends nothing.
    batches = [batch for fold in run.rounds.folds for batch in run.progress.batches(fold)]
    preview = asyncio.run(run.pipeline.preview(batches))
    return {
        "dry_run": True,
        "corpus": corpus.id,
        "source_locale": corpus.source_locale,
        "target_locale": corpus.target_locale,
        "entries": len(run.selection.chosen),
        "batches": len(batches),
        "pipeline": run.pipeline.names,
        "sharing": ledger.sharing,
        "sends_to": ledger.destinations,
        "metrics": list(run.metrics.metrics),
        "missing": run.metrics.missing,
        "resources": unstructure(ledger.resources),
        "preview": preview,
        "warnings": unstructure(run.builder.warnings.items),
    }
