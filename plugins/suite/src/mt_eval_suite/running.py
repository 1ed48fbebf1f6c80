"""Running the cells that are left, and saying how it goes."""

import contextlib
import os
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from mt_eval_harness import comparison
from mt_eval_harness.errors import StopRun
from mt_eval_harness.files import expanded
from mt_eval_harness.stopping import on_signals
from mt_eval_harness.terminal import echo, money
from mt_eval_harness.text import counted, short_list
from mt_eval_suite import cluster
from mt_eval_suite.cells import Cell
from mt_eval_suite.checking import Plan
from mt_eval_suite.outcomes import CellResult, run_cell, warn_once
from mt_eval_suite.processes import Died, Processes

_BUDGET = "MT_EVAL_BUDGET_FILE"


def run(
    plans: Sequence[Plan], jobs: int, scheduler: str | None, noun: str = "cell"
) -> list[CellResult]:
    """One outcome for each plan."""
    left = [plan for plan in plans if plan.about["state"] != "done"]
    outcomes = {p.cell.name: CellResult.of_plan(p) for p in plans if p.about["state"] == "done"}
    echo(f"{counted(len(plans), noun)}: {len(outcomes):,} done, {len(left):,} to do.", err=True)
    away = [plan for plan in left if scheduler and plan.must_translate]
    here = [plan for plan in left if not (scheduler and plan.must_translate)]
    began, total, finished = time.monotonic(), sum(map(_weight, left)), 0.0
    try:
        with contextlib.ExitStack() as stack:
            stack.enter_context(on_signals())
            sources = [cluster.run(away, scheduler or ""), _run_here(here, jobs)]
            for plan, outcome in chain(*map(stack.enter_context, map(contextlib.closing, sources))):
                outcomes[plan.cell.name] = outcome
                finished += _weight(plan)
                seconds = (time.monotonic() - began) * (total - finished) / finished
                rest = f" About {_duration(seconds)} left." if len(outcomes) < len(plans) else ""
                progress = f"[{len(outcomes):,}/{len(plans):,}]"
                echo(f"{progress} {plan.cell.name}: {outcome.word}.{rest}", err=True)
    except KeyboardInterrupt:
        raise StopRun(
            f"Interrupted after {len(outcomes):,} of {counted(len(plans), noun)}. To go on from "
            "there, use the same command."
        ) from None
    return [outcomes[plan.cell.name] for plan in plans]


@contextlib.contextmanager
def one_budget() -> Iterator[None]:
    """The runs that start inside it add to one account, unless they have one already."""
    if os.environ.get(_BUDGET):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="mt-eval-suite-", ignore_cleanup_errors=True) as folder:
        os.environ[_BUDGET] = str(Path(folder, "budget.sqlite"))
        try:
            yield
        finally:
            del os.environ[_BUDGET]


def _run_here(plans: Sequence[Plan], jobs: int) -> Generator[tuple[Plan, CellResult], None, None]:
    with one_budget():
        processes = Processes(jobs)
        lanes = defaultdict(list)
        for plan in plans:
            lanes[_lane(plan)].append(plan)
        turns = {lane: threading.Lock() for lane in lanes}

        def in_process(plan: Plan) -> CellResult:
            try:
                with turns[_lane(plan)]:
                    return processes.call(run_cell, plan)
            except Died as error:
                return CellResult(failure=str(error))

        # One from each lane at a time, so that few jobs stand waiting for their turn.
        yield from processes.each(in_process, filter(None, chain(*zip_longest(*lanes.values()))))


def _lane(plan: Plan) -> object:
    """Cells that may make the same requests take turns, so that the cache answers the later."""
    method, config = plan.about["pipeline"][0], plan.cell.config
    if plan.must_translate and config.cache and plan.about["sends_to"][method]:
        return plan.cell.corpus, method, config.model
    return plan.cell.name


def _weight(plan: Plan) -> float:
    """Scoring again is quick beside translating."""
    return float(plan.about["entries"] * (1 if plan.must_translate else 0.1))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def report(cells: Sequence[Cell], outcomes: Sequence[CellResult], noun: str = "cell") -> bool:
    """Warn of what the cells' logs do, once for each kind. Returns whether anything failed."""
    pairs = list(zip(cells, outcomes, strict=True))
    warn_once([(cell, outcome.warnings) for cell, outcome in pairs], noun)
    if any(outcome.spent_usd for outcome in outcomes):
        echo(f"Spent now: {money(sum(outcome.spent_usd or 0 for outcome in outcomes))}", err=True)
    failures = defaultdict(list)
    for cell, outcome in pairs:
        if outcome.failure:
            failures[outcome.failure].append(cell.name)
    for failure, names in failures.items():
        echo(f"Failed: {short_list(names, 3)}: {failure}", err=True)
    if failed := sum(map(len, failures.values())):
        echo(
            f"{failed:,} of {counted(len(cells), noun)} failed, wholly or in part. The same "
            "command tries only those again.",
            err=True,
        )
    return bool(failed)


def mark_current(plans: Sequence[Plan], outcomes: Sequence[CellResult]) -> None:
    """So that `table` shows these logs too, and not those of earlier tries."""
    by_folder: dict[Path, dict[tuple[str, str], str | None]] = defaultdict(dict)
    for plan, outcome in zip(plans, outcomes, strict=True):
        cell = plan.cell
        by_folder[expanded(cell.config.output_dir)][cell.system, cell.corpus] = outcome.log_path
    earlier = [plan.about["log_path"] for plan in plans if plan.about["state"] == "rescore"]
    for folder in filter(Path.is_dir, by_folder):
        comparison.mark_current(folder, by_folder[folder], earlier)
