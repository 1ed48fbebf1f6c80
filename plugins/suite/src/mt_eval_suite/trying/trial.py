"""One `try`, from its plan to its verdict."""

import os
from collections.abc import Sequence

import attrs

from mt_eval_harness.errors import StopRun
from mt_eval_harness.installation import offered
from mt_eval_harness.logs import RunLog, read_log, typed
from mt_eval_harness.terminal import echo, warn
from mt_eval_suite import running
from mt_eval_suite.checking import Plan
from mt_eval_suite.outcomes import CellResult
from mt_eval_suite.trying import planning
from mt_eval_suite.trying.choices import Choices, Recipe, Table, name_of
from mt_eval_suite.trying.recipes import FLOOR
from mt_eval_suite.trying.verdict import Verdict

_MOST_JOBS = 4
_NOUN = "recipe"
_EXPECTED = ("cross-validated", "unused")
_OF_THE_FLOOR = ("not-above-chance", "copied-source", "length", "wrong-script", "spelling")


class Trial:
    """Making one checks everything, and runs nothing."""

    def __init__(
        self, choices: Choices, models: Sequence[str], cap: float | None, is_dry: bool
    ) -> None:
        self._choices, self._cap = choices, cap
        self._jobs = min(os.cpu_count() or 1, _MOST_JOBS)
        recipes = choices.first_round()
        self._recipes = {recipe.name: recipe for recipe in recipes}
        self.plans = planning.within(planning.plans_of(recipes, self._jobs, is_dry), cap)
        has_analyser = any(r["role"] == "fst" for p in self.plans for r in p.about["resources"])
        tried = {plan.cell.config.model for plan in self.plans}
        has_gate = has_analyser and "fst-gate" in offered("stages")
        self.gated = [model for model in models if model in tried and has_gate]
        self._done: list[tuple[Plan, CellResult]] = []

    @property
    def likely_cost(self) -> float | None:
        gates = planning.gate_cost(self.plans, self.gated)
        return planning.total_of([*map(planning.cost, self.plans), gates])

    def run(self, may_spend: bool) -> None:
        """Without `may_spend`, the user is asked before the first cent."""
        if not may_spend and self.likely_cost != 0:
            planning.ask_to_spend()
            may_spend = True
        with running.one_budget():
            self._run([plan for plan in self.plans if planning.cost(plan) == 0], self._jobs)
            self._run([plan for plan in self.plans if planning.cost(plan) != 0], 1)
            gates = self._gates()
            if not may_spend and any(map(self._may_cost, gates)):
                echo("The gate asks the model again about the sentences that it rejects.", err=True)
                planning.ask_to_spend()
            self._run(gates, 1)

    def _run(self, plans: Sequence[Plan], jobs: int) -> None:
        if plans:
            self._done += zip(plans, running.run(plans, jobs, None, _NOUN), strict=True)

    def _gates(self) -> list[Plan]:
        recipes: list[Recipe] = []
        for model in self.gated:
            own = [log for log in self._logs() if log.config.model == model]
            if best := Verdict(own).chosen if own[1:] else next(iter(own), None):
                recipes.append(self._choices.through_the_gate(self._recipes[name_of(best)]))
        self._recipes |= {recipe.name: recipe for recipe in recipes}
        return planning.plans_of(recipes, self._jobs, is_dry=False) if recipes else []

    def _may_cost(self, gate: Plan) -> bool:
        """Its preview shows only the first attempts, which the cache has."""
        model = gate.cell.config.model
        paid = (log.totals.cost_usd for log in self._logs() if log.config.model == model)
        return gate.must_translate and (planning.cost(gate) != 0 or any(paid))

    def _logs(self) -> list[RunLog]:
        logs = (typed(read_log(own.log_path)) for _, own in self._done if own.log_path)
        return [log for log in logs if log.status == "complete"]

    def report(self) -> bool:
        """Returns whether anything failed."""
        cells, outcomes = [], []
        for plan, outcome in self._done:
            expected = _EXPECTED + _OF_THE_FLOOR * (plan.cell.name == FLOOR)
            warnings = [warning for warning in outcome.warnings if warning.code not in expected]
            cells.append(plan.cell)
            outcomes.append(attrs.evolve(outcome, warnings=warnings))
        return running.report(cells, outcomes, _NOUN)

    def verdict(self) -> tuple[Verdict, Table]:
        """With the settings of the recipe that it chooses."""
        if len(logs := self._logs()) < 2:
            raise StopRun("Fewer than two recipes could run, so there is nothing to choose from.")
        verdict = Verdict(logs)
        for note in verdict.result["notes"]:
            if not any(own.message in note for log in logs for own in log.warnings):
                warn(note)
        return verdict, self._recipes[name_of(verdict.chosen)].table
