"""What `run` prints at its end: the scores, an ablation's effects, and why a run has no log."""

from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._cli.render.summary import print_runs
from mt_eval_harness._jobs.running.runs import Outcome
from mt_eval_harness.errors import LogNotWritten
from mt_eval_harness.terminal import echo, warn


def print_outcomes(
    planned: Sequence[Mapping[str, Any]], outcomes: Sequence[Outcome], ablate: bool, as_json: bool
) -> None:
    scored = [o.log if isinstance(o, LogNotWritten) else o for o in outcomes]
    print_runs([log for log in scored if isinstance(log, dict)], as_json)
    groups: dict[int, list[Outcome]] = {}
    failed: dict[str, list[str]] = {}
    for run, outcome in zip(planned, outcomes, strict=True):
        groups.setdefault(run["config"], []).append(outcome)
        if isinstance(outcome, LogNotWritten):
            failed.setdefault(f"has no log: {outcome}", []).append(run["name"])
        elif not isinstance(outcome, dict):
            failed.setdefault(f"did not run: {outcome}", []).append(run["name"])
    if ablate:
        for group in groups.values():
            _print_effects(group, as_json)
    for reason, names in failed.items():
        echo(f"Error: {', '.join(names)} {reason}", err=True)


def _print_effects(group: Sequence[Outcome], as_json: bool) -> None:
    """With --json, stdout keeps to one line a run."""
    from mt_eval_harness._cli.render.ablation import render_effects
    from mt_eval_harness.comparison import stage_effects

    logs = [outcome for outcome in group if isinstance(outcome, dict)]
    if sum(log["status"] == "complete" for log in logs) == len(group):
        echo(render_effects(stage_effects(logs), logs[0]["model"]), err=as_json)
    elif logs:
        warn("Not every run of the ablation finished, so no effects are shown.")
