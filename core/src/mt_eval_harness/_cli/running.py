"""Carrying out runs at a terminal: progress, Ctrl-C, and the exit code."""

import asyncio
import contextlib
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._cli import ablation, summary
from mt_eval_harness._cli.plan import print_plan
from mt_eval_harness._registry import Registry
from mt_eval_harness._run import Run
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import relative
from mt_eval_harness.terminal import echo, stdout_to_stderr

Outcome = dict[str, Any] | BaseException
Progress = Callable[[int], None]


def run_all(
    configs: Sequence[RunConfig], registry: Registry, *, ablate: bool, dry_run: bool, as_json: bool
) -> int:
    """Check every run, carry them out side by side, and print them. Returns the exit code."""
    shared: dict[str, Any] = {}
    with stdout_to_stderr():
        groups = [
            [Run(variant, None, registry, shared) for variant in ablation.variants(config)]
            if ablate
            else [Run(config, None, registry, shared)]
            for config in _labelled(configs)
        ]
        runs = [run for group in groups for run in group]
        for group in groups:
            for lesser in group[1:]:  # a file that only a missing stage uses is no mistake
                lesser.setting.warnings[:] = [
                    w for w in lesser.setting.warnings if w["code"] != "unused"
                ]
        outcomes = [] if dry_run else _drive(groups)
        previews = [asyncio.run(run.pipeline.preview(run.batches())) for run in runs if dry_run]
    if dry_run:
        for run, preview in zip(runs, previews, strict=True):
            print_plan(run, preview, as_json)
        return 0
    logs = [outcome for outcome in outcomes if isinstance(outcome, dict)]
    if len(runs) == 1 and isinstance(outcomes[0], BaseException):
        raise outcomes[0]
    summary.print_runs(logs, as_json)
    by_run = dict(zip(runs, outcomes, strict=True))
    for group in groups if ablate else ():
        if done := [log for log in map(by_run.get, group) if isinstance(log, dict)]:
            ablation.print_effects(done, len(done) == len(group), as_json)
    failed: dict[str, list[str]] = {}
    for run, outcome in zip(runs, outcomes, strict=True):
        if isinstance(outcome, BaseException):
            failed.setdefault(str(outcome), []).append(_label(run))
    for reason, labels in failed.items():
        echo(f"Error: {', '.join(labels)} did not run: {reason}", err=True)
    if all(isinstance(outcome, InputError) for outcome in outcomes):
        return 2
    if len(logs) < len(runs) or any(log["status"] != "complete" for log in logs):
        return 1
    return 3 if any(log["scores"]["errors"] for log in logs) else 0


def _labelled(configs: Sequence[RunConfig]) -> Sequence[RunConfig]:
    """Give runs of several files labels that tell them apart."""
    names = [Path(config.hypotheses).name for config in configs if config.hypotheses]
    if len(names) < 2:
        return configs
    if len(set(names)) < len(names):
        names = [relative(config.hypotheses or "") for config in configs]
    return [
        attrs.evolve(config, condition=f"{config.condition}: {name}" if config.condition else name)
        for config, name in zip(configs, names, strict=True)
    ]


def _label(run: Run) -> str:
    return f"{run.condition} ({run.config.model})" if run.config.model else run.condition


def _drive(groups: Sequence[Sequence[Run]]) -> list[Outcome]:
    """Like `asyncio.run`, but it outlives an exit raised in a method's own task, and does not
    wait for a method's threads before the results are printed."""
    runs = [run for group in groups for run in group]
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        main = loop.create_task(_execute(groups))
        while not main.done():
            try:
                loop.run_until_complete(main)
            except (KeyboardInterrupt, SystemExit):
                if not any(not worker.done() for run in runs for worker in run.workers):
                    main.cancel()
        loop.run_until_complete(loop.shutdown_asyncgens())
    if main.cancelled():
        raise KeyboardInterrupt
    return main.result()


async def _execute(groups: Sequence[Sequence[Run]]) -> list[Outcome]:
    """Groups run side by side. Within one, runs take turns, so that each can use the cache."""

    async def in_turn(group: Sequence[Run]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for run in group:
            if stopped := next(filter(None, (r.pipeline.stopped for r in group)), None):
                outcomes.append(StopRun(stopped))
                continue
            try:
                outcomes.append(await run.execute(progress[run]))
            except (InputError, StopRun) as error:
                outcomes.append(error)
        return outcomes

    runs = [run for group in groups for run in group]
    with _bars(runs) as bars, _interruptible(runs):
        progress = dict(zip(runs, bars, strict=True))
        return [
            outcome for found in await asyncio.gather(*map(in_turn, groups)) for outcome in found
        ]


@contextlib.contextmanager
def _bars(runs: Sequence[Run]) -> Iterator[list[Progress]]:
    if not sys.stderr.isatty():
        yield [lambda done: None for _ in runs]
        return
    from functools import partial

    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
    ) as bars:
        tasks = [bars.add_task(_label(run), total=len(run.selection.chosen)) for run in runs]
        yield [partial(lambda task, done: bars.update(task, completed=done), t) for t in tasks]


@contextlib.contextmanager
def _interruptible(runs: Sequence[Run]) -> Iterator[None]:
    """Make Ctrl-C and `kill` end the translating, so that what is done gets scored and written."""
    loop = asyncio.get_running_loop()
    presses = 0

    def handle(*_: object) -> None:
        nonlocal presses
        presses += 1
        if presses > 2 or not any(run.workers for run in runs):
            raise KeyboardInterrupt
        for run in runs:
            loop.call_soon_threadsafe(run.interrupt)
        task, workers = asyncio.current_task(loop), [w for run in runs for w in run.workers]
        is_translating = task is not None and not all(worker.done() for worker in workers)
        if task in workers or (presses > 1 and is_translating):
            raise KeyboardInterrupt  # the method is blocking the loop; its worker catches this

    earlier = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
