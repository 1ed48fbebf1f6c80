"""Running the cells that are left, and saying how it goes."""

import contextlib
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Generator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from mt_eval_harness.errors import StopRun
from mt_eval_harness.terminal import echo, money
from mt_eval_harness.text import counted, short_list
from mt_eval_suite import cluster
from mt_eval_suite.cells import Cell
from mt_eval_suite.checking import Plan
from mt_eval_suite.outcomes import Outcome, run_cell, warn_once
from mt_eval_suite.processes import Died, Processes

_BUDGET = "MT_EVAL_BUDGET_FILE"


def run(plans: Sequence[Plan], jobs: int, scheduler: str | None) -> list[Outcome]:
    """One outcome for each plan."""
    left = [plan for plan in plans if plan.about["state"] != "done"]
    outcomes = {p.cell.name: Outcome.of_plan(p) for p in plans if p.about["state"] == "done"}
    echo(f"{counted(len(plans), 'cell')}: {len(outcomes):,} done, {len(left):,} to do.", err=True)
    away = [plan for plan in left if scheduler and plan.must_translate]
    here = [plan for plan in left if not (scheduler and plan.must_translate)]
    began, total, finished = time.monotonic(), sum(map(_weight, left)), 0.0
    try:
        with contextlib.ExitStack() as stack:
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
            f"Interrupted after {len(outcomes):,} of {counted(len(plans), 'cell')}. To go on from "
            "there, use the same command."
        ) from None
    return [outcomes[plan.cell.name] for plan in plans]


def _run_here(plans: Sequence[Plan], jobs: int) -> Generator[tuple[Plan, Outcome], None, None]:
    with tempfile.TemporaryDirectory(prefix="mt-eval-", ignore_cleanup_errors=True) as folder:
        budget = os.environ.get(_BUDGET) or str(Path(folder, "budget.sqlite"))
        processes = Processes(jobs, {_BUDGET: budget})
        yield from processes.each(partial(_in_process, processes), plans)


def _in_process(processes: Processes, plan: Plan) -> Outcome:
    try:
        return processes.call(run_cell, plan)
    except Died as error:
        return Outcome(failure=str(error))


def _weight(plan: Plan) -> float:
    """Scoring again is quick beside translating."""
    return float(plan.about["entries"] * (1 if plan.must_translate else 0.1))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def report(cells: Sequence[Cell], outcomes: Sequence[Outcome]) -> bool:
    """Warn of what the cells' logs do, once for each kind. Returns whether anything failed."""
    pairs = list(zip(cells, outcomes, strict=True))
    warn_once([(cell, outcome.warnings) for cell, outcome in pairs])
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
            f"{failed:,} of {counted(len(cells), 'cell')} failed, wholly or in part. The same "
            "command tries only those again.",
            err=True,
        )
    return bool(failed)
