"""What each recipe will cost, in what order they run, and the user's leave to spend."""

import math
import sys
from collections.abc import Iterable, Sequence

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.sharing import is_loopback
from mt_eval_harness.terminal import echo, money, table, warn, wrapped
from mt_eval_suite.checking import Plan, planned
from mt_eval_suite.trying.choices import Recipe


def plans_of(recipes: Sequence[Recipe], jobs: int, is_dry: bool) -> list[Plan]:
    """Of those that can run, from the cheapest up. A dry run asks no other machine for prices."""
    address = next((r.table["base-url"] for r in recipes if "base-url" in r.table), "")
    cells, prices = [recipe.cell for recipe in recipes], not is_dry or is_loopback(address)
    plans, problems = planned(cells, jobs, preview=True, runs_here=not is_dry, prices=prices)
    ours = {recipe.name for recipe in recipes if recipe.is_ours}
    for problem, names in problems.items():
        if ours.intersection(names):
            raise InputError(problem)
    for warning in (w for plan in plans for w in plan.about["warnings"] if not is_dry):
        if warning["code"] == "no-price":  # the run would be refused, after the free ones
            raise InputError(warning["message"])
    for problem, names in problems.items():
        warn(f"Left out {', '.join(names)}: {problem}")
    return sorted(plans, key=lambda plan: math.inf if cost(plan) is None else cost(plan) or 0)


def cost(plan: Plan) -> float | None:
    """A server on this machine that names no prices is taken to be free."""
    is_here = stays_here(plan.about["sends_to"].values())
    return 0 if plan.likely_cost is None and is_here else plan.likely_cost


def stays_here(destinations: Iterable[Sequence[str] | None]) -> bool:
    return all(own is not None and all(map(is_loopback, own)) for own in destinations)


def within(plans: Sequence[Plan], cap: float | None) -> list[Plan]:
    """A run that the cap would stop halfway is money spent for nothing."""
    kept, total = [], 0.0
    for plan in plans:
        if cap is not None and cost(plan) and total + (cost(plan) or 0) > cap:
            warn(
                f"Left out {plan.cell.name}, whose likely {money(cost(plan))} is more than "
                "--max-cost leaves. Raise the cap to try it."
            )
        else:
            kept.append(plan)
            total += cost(plan) or 0
    return kept


def gate_cost(plans: Sequence[Plan], models: Sequence[str]) -> float | None:
    """A guess at the most: each model's dearest recipe once more."""
    total = 0.0
    for model in models:
        costs = [cost(plan) for plan in plans if plan.cell.config.model == model]
        if None in costs:
            return None
        total += max(filter(None, costs), default=0)
    return total


def total_of(costs: Sequence[float | None]) -> float | None:
    return None if None in costs else sum(filter(None, costs))


def shown(plans: Sequence[Plan], gated: Sequence[str]) -> str:
    """`gated` are the models whose best recipe will also go through the gate."""
    rows = [[p.cell.name, _price(cost(p)) if p.must_translate else "done"] for p in plans]
    costs = [*map(cost, plans)]
    for model in gated:
        costs.append(most := gate_cost(plans, [model]))
        rows.append(
            [f"the best of {model}, through the gate", "up to " * bool(most) + _price(most)]
        )
    about = plans[0].about
    total = f"Likely cost: {money(total_of(costs))}."
    if None in costs:
        total += " `mt-eval list models --live` fetches the prices that a server lists."
    folds = next(filter(None, (plan.cell.config.folds for plan in plans)), None)
    learning = f"Recipes that learn are judged in {folds} folds, never on what they have learnt."
    return "\n\n".join(
        [
            f"Plan for {about['corpus']}, {about['entries']:,} entries:",
            table(rows, ["Recipe", "Likely cost"]),
            wrapped(f"{learning} {total}" if folds else total, "", ""),
        ]
    )


def _price(dollars: float | None) -> str:
    return "free" if dollars == 0 else money(dollars)


def ask_to_spend() -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(
            "This would spend money. Give --max-cost USD, or --yes. Nothing was spent."
        )
    if not click.confirm("Go ahead?", err=True):
        echo("Nothing was spent. Without -m, only the free recipes are tried.", err=True)
        click.get_current_context().exit(1)
