"""Running one cell, and the little that is kept of it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import RunLog, RunWarning, typed
from mt_eval_harness.runner import Runs
from mt_eval_harness.terminal import warn
from mt_eval_harness.text import counted
from mt_eval_suite.cells import Cell
from mt_eval_suite.checking import Plan

Warnings = Sequence[RunWarning]

_OF_A_FAILURE = ("partial", "errors")


@attrs.frozen
class CellResult:
    log_path: str | None = None
    failure: str | None = None
    """Why it has no log, or what its log lacks."""
    warnings: Warnings = ()
    spent_usd: float | None = None

    @classmethod
    def of_plan(cls, plan: Plan) -> Self:
        """For a cell that was done before."""
        return cls._of(
            plan.about["log_path"], [RunWarning(**own) for own in plan.about["warnings"]]
        )

    @classmethod
    def of_log(cls, log: RunLog, is_new: bool) -> Self:
        return cls._of(log.log_path, log.warnings, log.totals.spent_usd if is_new else 0)

    @classmethod
    def _of(cls, path: str | None, warnings: Warnings, spent_usd: float | None = 0) -> Self:
        reasons = (w.message for code in _OF_A_FAILURE for w in warnings if w.code == code)
        others = [warning for warning in warnings if warning.code not in _OF_A_FAILURE]
        return cls(path, next(reasons, None), others, spent_usd)

    @property
    def is_unscored(self) -> bool:
        return any(warning.code == "unscored" for warning in self.warnings)

    @property
    def word(self) -> str:
        return "failed" if self.failure else "done"


def run_cell(plan: Plan) -> CellResult:
    try:
        cell, earlier = plan.cell, list(filter(None, [plan.about["log_path"]]))
        runs = Runs(
            [cell.config], earlier=earlier, must_be_free=cell.is_under_cap and not cell.capped
        )
    except InputError as error:
        return CellResult(failure=str(error))
    (log,) = runs.run()
    if isinstance(log, dict):
        return CellResult.of_log(typed(log), plan.must_translate)
    return CellResult(failure=str(log))


def warn_once(cells: Sequence[tuple[Cell, Warnings]], noun: str = "cell") -> None:
    """The first warning of each kind, with how many other cells have one."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for cell, warnings in cells:
        for warning in warnings:
            found[warning.code].setdefault(cell.name, warning.message)
    for code, messages in found.items():
        # Training text is offered to every system, and the advice on resuming is for `run`.
        if code in ("resumed", "unscored") or (code == "unused" and len(messages) < len(cells)):
            continue
        name, message = next(iter(messages.items()))
        others = counted(len(messages) - 1, f"other {noun}")
        if len(set(messages.values())) > 1:
            warn(f"{name}: {message} (The logs of {others} have a similar warning.)")
        else:
            warn(f"{name}{f' and {others}' if len(messages) > 1 else ''}: {message}")
