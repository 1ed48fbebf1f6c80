"""What `suite --dry-run` prints."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mt_eval_harness.logs import RunWarning
from mt_eval_harness.terminal import echo, echo_json, money, table
from mt_eval_harness.text import counted
from mt_eval_suite.checking import Plan
from mt_eval_suite.outcomes import warn_once

_STATES = {"done": "done", "rescore": "to score again", "retry": "to finish", "new": "to run"}


def show(plans: Sequence[Plan], as_json: bool) -> None:
    cells = list(map(_about, plans))
    costs = [cell["likely_cost_usd"] for cell in cells]
    known = sum(cost or 0 for cost in costs)
    if as_json:
        total = None if None in costs else known
        echo_json({"dry_run": True, "cells": cells, "likely_cost_usd": total})
    else:
        rows = [
            [c["corpus"], c["system"], f"{c['entries']:,}", _STATES[c["state"]], money(cost)]
            for c, cost in zip(cells, costs, strict=True)
        ]
        states = Counter(cell["state"] for cell in cells)
        counts = ", ".join(
            f"{states[key]:,} {text}" for key, text in _STATES.items() if states[key]
        )
        unknown = costs.count(None)
        beyond = f", and an unknown amount for {counted(unknown, 'cell')}" if unknown else ""
        echo("Dry run: nothing was translated or written.\n")
        echo(table(rows, ["Corpus", "System", "Entries", "State", "Likely cost"]))
        echo(f"\n{counted(len(cells), 'cell')}: {counts}. Likely cost: {money(known)}{beyond}.")
        for key in dict.fromkeys(filter(None, (p.about["preview"].get("key") for p in plans))):
            echo(f"Key: {key}")
    waiting = (plan for plan in plans if plan.must_translate)
    warn_once([(p.cell, [RunWarning(**w) for w in p.about["warnings"]]) for p in waiting])


def _about(plan: Plan) -> dict[str, Any]:
    about = plan.about
    return {
        "corpus": plan.cell.corpus,
        "system": plan.cell.system,
        "entries": about["entries"],
        "state": about["state"],
        "likely_cost_usd": plan.likely_cost,
        "log_path": about["log_path"],
    }
