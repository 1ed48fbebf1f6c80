"""What a run would do, with nothing translated, sent or written."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path
from typing import Any

from mt_eval_harness._compare.reuse.earlier import Earlier, state_of, take_over, twin_of
from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.store import fingerprint
from mt_eval_harness._pipeline.guard import Entries
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._running.given import check_files_are_used
from mt_eval_harness._running.progress import Batch
from mt_eval_harness._running.run import Run
from mt_eval_harness._running.runs import prepare
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_value


def plan_runs(
    configs: Iterable[RunConfig], earlier: Sequence[str | Path], preview: bool, prices: bool
) -> list[dict[str, Any] | InputError]:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return _plans(configs, earlier, preview, prices)
    with ThreadPoolExecutor(1) as thread:  # this one has a loop already, as in a notebook
        return thread.submit(_plans, configs, earlier, preview, prices).result()


def _plans(
    configs: Iterable[RunConfig], earlier: Sequence[str | Path], preview: bool, prices: bool
) -> list[dict[str, Any] | InputError]:
    session, known = Session(), Earlier(earlier)
    found: list[dict[str, Any] | InputError] = []
    with ThreadPoolExecutor(1) as scoring_thread:
        for config in configs:
            try:
                os.chdir(session.folder)  # building the last one's method may have led elsewhere
                run = Run(session, config, scoring_thread)
                if prices and (
                    look_up := getattr(run.pipeline.parts[0].instance, "look_up_prices", None)
                ):
                    asyncio.run(look_up())
                found.append(_what_is_left(run, known, preview))
            except (InputError, StopRun) as error:
                found.append(InputError(str(error)))
    return found


def _what_is_left(run: Run, known: Earlier, preview: bool) -> dict[str, Any]:
    check_files_are_used(run.inputs)
    facts, inputs = run.facts(), run.inputs
    setup = fingerprint(facts, list(run.selection.chosen), run.metrics.spelling.signature)
    log = asyncio.run(known.match(run, may_probe=not preview))
    state, shown = state_of(run, log), {}
    for warning in log.warnings if log and state == "done" else ():
        inputs.warnings.add(warning.code, warning.message)
    if preview and state in ("new", "retry") and hasattr(run.pipeline.parts[0].instance, "preview"):
        twin = twin_of(run, recorder := _Recorder())
        if log:
            take_over(twin, log)
        shown = _preview(twin, recorder)
        for warning in twin.inputs.warnings.items:
            inputs.warnings.add(warning.code, warning.message)
    return _about(run) | {
        "state": state,
        "log_path": log and log.name,
        "setup": hash_value([setup.hash, list(run.metrics.metrics)]),
        "holds_secret": bool(inputs.session.secrets.found_in(repr(run.config))),
        "not_ready": _why_not_ready(run) if state in ("new", "retry") else None,
        "preview": shown,
    }


def _why_not_ready(run: Run) -> str | None:
    try:
        for part in run.pipeline.parts:
            getattr(part.instance, "check_ready", lambda: None)()
    except InputError as error:
        return str(run.inputs.session.storable(str(error)))
    return None


class _Recorder:
    """Stands in for the method in a dry run."""

    def __init__(self) -> None:
        self.batches: list[Entries] = []

    async def translate(self, entries: Entries, config: object) -> list[dict[str, Any]]:
        self.batches.append(entries)
        return [{"id": entry["id"], "error": "dry run"} for entry in entries]


def dry_runs(configs: Sequence[RunConfig], ablate: bool) -> list[dict[str, Any]]:
    recorder = _Recorder()
    return [_plan(run, recorder) for group in prepare(configs, ablate, recorder) for run in group]


def _batches(run: Run) -> list[Batch]:
    return [batch for fold in run.folds for batch in run.progress.batches(fold)]


def _preview(run: Run, recorder: _Recorder) -> dict[str, Any]:
    """What the method would do with its batches, once the stages have given their hints.

    With folds, the first's pipeline stands in for the others.
    """
    pipeline, config, recorder.batches = run.pipeline, run.inputs.config, []
    method, *stages = pipeline.parts
    if not hasattr(method.instance, "preview"):
        return {}
    # A stage that may send text by itself takes no part.
    quiet = list(takewhile(lambda stage: stage.traits.sends_to == [], stages))

    async def preview() -> Any:
        async with pipeline.opened(quiet):
            for batch in _batches(run):
                await pipeline.guards[len(quiet)].results(batch, config)
        return method.instance.preview(recorder.batches, config)

    return dict(to_json_value(asyncio.run(preview())))


def _plan(run: Run, recorder: "_Recorder") -> dict[str, Any]:
    preview = _preview(run, recorder)
    return {"dry_run": True, **_about(run), "batches": len(_batches(run)), "preview": preview}


def _about(run: Run) -> dict[str, Any]:
    corpus, ledger = run.selection.corpus, run.inputs.ledger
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
        "warnings": unstructure(run.inputs.warnings.items),
    }
