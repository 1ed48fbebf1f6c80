"""`--ablate`: what each stage adds."""

from collections.abc import Mapping
from typing import Any

from mt_eval_harness._cli.render.comparison import difference, p_text
from mt_eval_harness.terminal import money, table, wrapped

_NOTE = (
    "Each effect is the full pipeline's score less its score without that stage. Each p allows for "
    "the number of stages (Holm's correction). The lead is the composite less what the same "
    "outputs earn against unrelated sentences."
)


def render_effects(result: Mapping[str, Any], model: str | None) -> str:
    metrics, rows = dict(result["metrics"]), []
    if "lead" in metrics:  # a stage can raise the composite while it does harm
        metrics.pop("composite", None)
    for effect in result["effects"]:
        row = [effect["stage"]]
        for key in metrics:
            test = effect["tests"][key]
            row += difference(result, test | {"metric": key}), p_text(test["p_adjusted"])
        rows.append([*row, _extra_cost(effect["cost_usd"])])
    headers = [
        "Effect of",
        *(h for about in metrics.values() for h in (about["label"], "p")),
        "Cost",
    ]
    heading = f"\n{model}" if model else ""
    return f"{heading}\n{table(rows, headers)}\n{wrapped(_NOTE, '', '')}"


def _extra_cost(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return f"-{money(-dollars)}" if dollars < 0 else f"+{money(dollars)}"
