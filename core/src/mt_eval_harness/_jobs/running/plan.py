"""What a run would do, with nothing translated, sent or written."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.running.earlier import Earlier, state_of
from mt_eval_harness._jobs.running.given import check_files_are_used
from mt_eval_harness._jobs.running.progress import Batch
from mt_eval_harness._jobs.running.run import Run
from mt_eval_harness._jobs.running.runs import prepare
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.fingerprint import fingerprint
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_value


def plans(configs: Sequence[RunConfig], ablate: bool) -> list[dict[str, Any]]:
    return [_plan(run) for group in prepare(configs, ablate, dry_run=True) for run in group]


def plan_runs(
    configs: Iterable[RunConfig], *, earlier: Sequence[str | Path] = (), preview: bool = False
) -> list[dict[str, Any] | InputError]:
    """For each config: what `Runs` would do with it, or why it would refuse it.

    `earlier` is as for `Runs`. docs/reference/running.md lists a plan's keys.
    """
    session, known = Session(), Earlier(earlier)
    found: list[dict[str, Any] | InputError] = []
    with ThreadPoolExecutor(1) as scoring_thread:
        for config in configs:
            try:
                os.chdir(session.folder)  # building the last one's method may have led elsewhere
                found.append(_what_is_left(Run(session, config, scoring_thread), known, preview))
            except (InputError, StopRun) as error:
                found.append(InputError(str(error)))
    return found


def _what_is_left(run: Run, known: Earlier, preview: bool) -> dict[str, Any]:
    check_files_are_used(run.builder)
    facts, builder = run.facts(), run.builder
    setup = fingerprint(facts, list(run.selection.chosen), run.metrics.spelling.signature)
    log = asyncio.run(known.match(run, may_probe=not preview))
    state, shown = state_of(run, log), {}
    for warning in log.warnings if log and state == "done" else ():
        builder.warnings.add(warning.code, warning.message)
    if preview and state in ("new", "retry") and hasattr(run.pipeline.parts[0].instance, "preview"):
        twin = run.twin(dry_run=True)
        if log:
            twin.reuse(log)
        shown = _preview(twin)
        for warning in twin.builder.warnings.items:
            builder.warnings.add(warning.code, warning.message)
    return _about(run) | {
        "state": state,
        "log_path": log and log.name,
        "setup": hash_value([setup.hash, list(run.metrics.metrics)]),
        "holds_secret": bool(builder.session.secrets.found_in(repr(run.config))),
        "not_ready": _why_not_ready(run) if state in ("new", "retry") else None,
        "preview": shown,
    }


def _why_not_ready(run: Run) -> str | None:
    try:
        for part in run.pipeline.parts:
            getattr(part.instance, "check_ready", lambda: None)()
    except InputError as error:
        return str(run.builder.session.storable(str(error)))
    return None


def _batches(run: Run) -> list[Batch]:
    return [batch for fold in run.rounds.folds for batch in run.progress.batches(fold)]


def _preview(run: Run) -> dict[str, Any]:
    """With folds, the first's pipeline stands in for the others."""
    return asyncio.run(run.pipeline.preview(_batches(run)))


def _plan(run: Run) -> dict[str, Any]:
    preview = _preview(run)
    return {"dry_run": True, **_about(run), "batches": len(_batches(run)), "preview": preview}


def _about(run: Run) -> dict[str, Any]:
    corpus, ledger = run.selection.corpus, run.builder.resources.ledger
    return {
        "corpus": corpus.id,
        "source_locale": corpus.source_locale,
        "target_locale": corpus.target_locale,
        "entries": len(run.selection.chosen),
        "pipeline": run.pipeline.names,
        "sharing": ledger.sharing,
        "sends_to": ledger.destinations,
        "metrics": list(run.metrics.metrics),
        "missing": run.metrics.missing,
        "resources": unstructure(ledger.resources),
        "warnings": unstructure(run.builder.warnings.items),
    }
