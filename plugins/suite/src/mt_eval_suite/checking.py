"""Checking every cell before any is started, and finding those that are done."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.runner import plan_runs
from mt_eval_harness.text import counted, short_list
from mt_eval_suite.cells import Cell
from mt_eval_suite.processes import Died, Processes

_CHUNK = 25  # cells that one process checks; they mostly share a corpus and its training text
_MOST_PROBLEMS = 20

Found = dict[str, Any] | InputError


@attrs.frozen
class Plan:
    cell: Cell
    about: Mapping[str, Any]
    """From `plan_runs`."""

    @property
    def must_translate(self) -> bool:
        return self.about["state"] in ("new", "retry")

    @property
    def likely_cost(self) -> float | None:
        """Of what is left to do, from a preview. None if it is unknown."""
        is_free = not self.must_translate or all(
            own == [] for own in self.about["sends_to"].values()
        )
        cost: float | None = self.about["preview"].get("likely_cost_usd", 0 if is_free else None)
        return cost


def check(
    cells: Sequence[Cell], jobs: int, metrics: Sequence[str], preview: bool, runs_here: bool
) -> list[Plan]:
    """An InputError lists the problems of all the cells. Only if it `runs_here` are keys needed."""
    plans, problems = planned(cells, jobs, preview, runs_here)
    if problems:
        raise InputError(_refusal(problems, len(cells)))
    known = {key: None for plan in plans for key in plan.about["metrics"]}
    unknown = [key for key in metrics if key not in (*known, "composite", "lead")]
    if known and unknown:
        raise InputError(
            f"No cell has the metric '{unknown[0]}' for the table. Give --metric with one of "
            f"these: {', '.join(known)}."
        )
    return plans


def planned(
    cells: Sequence[Cell], jobs: int, preview: bool, runs_here: bool, prices: bool = False
) -> tuple[list[Plan], dict[str, list[str]]]:
    """The plans of the cells that can run, and the names of the others by what stops them."""
    earlier = logs_beside(cells)
    processes, size = Processes(jobs), min(_CHUNK, -(-len(cells) // jobs))

    def plan(chunk: Sequence[Cell]) -> list[Found]:
        try:
            return processes.call(_plan, chunk, earlier, preview, prices)
        except Died as error:
            if len(chunk) == 1:
                return [InputError(str(error))]
            return [found for cell in chunk for found in plan([cell])]

    chunks = (cells[start : start + size] for start in range(0, len(cells), size))
    found: dict[str, Found] = {}
    for chunk, own in processes.each(plan, chunks):
        found |= zip((cell.name for cell in chunk), own, strict=True)
    plans, problems = [], defaultdict(list)
    for cell in cells:
        if isinstance(about := found[cell.name], InputError):
            problems[str(about)].append(cell.name)
        elif why := _why_uncapped(checked := Plan(cell, about)) or (
            runs_here and about["not_ready"]
        ):
            problems[why].append(cell.name)
        else:
            plans.append(checked)
    return plans, problems


def logs_beside(cells: Sequence[Cell]) -> list[str]:
    folders = dict.fromkeys(expanded(cell.config.output_dir) for cell in cells)
    return [str(path) for folder in folders for path in sorted(folder.glob("*.json"))]


def _plan(
    cells: Sequence[Cell], earlier: Sequence[str], preview: bool, prices: bool
) -> list[Found]:
    return plan_runs(
        [cell.config for cell in cells], earlier=earlier, preview=preview, prices=prices
    )


def _refusal(problems: Mapping[str, Sequence[str]], total: int) -> str:
    failed = sum(map(len, problems.values()))
    lines = [f"{failed:,} of {counted(total, 'cell')} cannot run, so none was started."]
    for problem, names in islice(problems.items(), _MOST_PROBLEMS):
        lines.append(f"  {short_list(names, 3)}: {problem}")
    if len(problems) > _MOST_PROBLEMS:
        lines.append(f"  There are {len(problems) - _MOST_PROBLEMS:,} more problems.")
    return "\n".join(lines)


def doubts(plans: Sequence[Plan]) -> Iterator[str]:
    """Warnings about the suite as a whole."""
    corpora = defaultdict(set)
    for plan in (plan for plan in plans if plan.cell.config.hypotheses):
        corpora[plan.cell.config.hypotheses].add(plan.cell.corpus)
    for file, names in corpora.items():
        if len(names) > 1:
            yield (
                f"{file} is scored as the outputs for {short_list(sorted(names), 3)}. If each "
                "corpus has a file of its own, put {corpus} in the path."
            )


def _why_uncapped(plan: Plan) -> str | None:
    """What sends text nowhere is taken to be free, and so is a stage that only asks its method."""
    cell = plan.cell
    for name, places in plan.about["sends_to"].items():
        if cell.is_under_cap and plan.must_translate and places != [] and name not in cell.capped:
            return (
                f"{name} takes no spending cap, so the cap cannot be kept. Leave the cap out. If "
                "it is free and sends text nowhere, add `sends_to = ()` to its class."
            )
    return None
