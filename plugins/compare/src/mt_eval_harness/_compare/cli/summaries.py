"""What `run` and `test` print beyond one run's scores: a plan, several runs, stages or parts."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._cli.summary import lead_of_run, name, with_interval
from mt_eval_harness._compare.cli.render import difference, p_text
from mt_eval_harness._compare.ranking.effects import stage_effects
from mt_eval_harness._compare.reuse.planning import dry_runs
from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import Head, RunLog
from mt_eval_harness.composite import WEIGHTS, headline, own_metrics, shown
from mt_eval_harness.config import RunConfig
from mt_eval_harness.terminal import (
    echo,
    echo_json,
    figure,
    money,
    stdout_to_stderr,
    table,
    warn,
    wrapped,
)
from mt_eval_harness.text import counted

_NOTE = (
    "Each effect is the full pipeline's score less its score without that stage. Each p allows for "
    "the number of stages (Holm's correction). The lead is the composite less what the same "
    "outputs earn against unrelated sentences."
)


def ablation(runs: Sequence[Mapping[str, Any] | None]) -> str | None:
    """From the logs of one config's ablation, with None for a run that has none."""
    logs = [typed(log, is_sealed=True) for log in runs if log]
    if sum(log.status == "complete" for log in logs) == len(runs):
        return _effects(stage_effects(logs), logs[0].model)
    if logs:
        warn("Not every run of the ablation finished, so no effects are shown.")
    return None


def _effects(result: Mapping[str, Any], model: str | None) -> str:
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


def table_of_runs(logs: Sequence[RunLog]) -> str:
    def shown_score(log: RunLog, key: str) -> str:
        if log.score(key) is None:
            return "n/a"
        digits = 1 if log.scoring.metrics[key].scale == 100 else 3
        return with_interval([log.score(key), *log.intervals[key]], digits)

    same_label = len({log.condition for log in logs}) == 1
    if (chosen := own_metrics(logs[0])) and all(own_metrics(log) == chosen for log in logs):
        cells = [
            [
                name(log),
                *(shown_score(log, key) for key in chosen),
                log.scores["errors"],
                money(log.totals.cost_usd),
            ]
            for log in logs
        ]
        labels = [f"{logs[0].scoring.metrics[key].label} [95%]" for key in chosen]
        return table(cells, ["Run", *labels, "Errors", "Cost"])
    rows = [
        [
            (log.model if same_label else None) or name(log),
            headline(log),
            figure(log.chance.composite),
            "n/a" if (lead := lead_of_run(log)) is None else f"{lead:z.3f}",
            shown_score(log, "chrf_plus_plus"),
            figure(log.score("bleu"), 100),
            log.scores["errors"],
            money(log.totals.cost_usd) + (" (cached)" if log.totals.replayed else ""),
        ]
        for log in logs
    ]
    return table(
        rows, ["Run", "Composite Score", "Chance", "Lead", "chrF++ [95%]", "BLEU", "Errors", "Cost"]
    )


def print_breakdowns(log: Head) -> None:
    if not log.breakdowns:
        return
    keys = [key for key in WEIGHTS if key in log.scoring.metrics] or list(log.scoring.metrics)
    about = log.scoring.metrics
    rows = [
        [
            f"{field} {group.value}"[:30],
            group.entries,
            "n/a" if (composite := group.scores.get("composite")) is None else shown(composite),
            *(figure(group.scores[key], about[key].scale) for key in keys),
        ]
        for field, groups in log.breakdowns.items()
        for group in groups
    ]
    echo(
        table(
            rows, ["Part", "Entries", "Composite", *(about[key].label.split()[0] for key in keys)]
        )
    )
    echo()


def dry_run(configs: Sequence[RunConfig], ablate: bool, as_json: bool) -> None:
    with stdout_to_stderr():
        plans = dry_runs(configs, ablate)
    for plan in plans:
        _print_plan(plan, as_json)


def _print_plan(plan: dict[str, Any], as_json: bool) -> None:
    if as_json:
        echo_json(plan)
    else:
        echo("Dry run: nothing was translated, sent or written.")
        for label, text in _lines(plan):
            if "\n" in text:
                echo(f"  {label}:\n{textwrap.indent(text, '    ')}")
            else:
                echo(wrapped(text, f"  {label + ':':<15} ", " " * 18))
    for warning in plan["warnings"]:
        warn(warning["message"])


def _lines(plan: dict[str, Any]) -> list[tuple[str, str]]:
    languages = f"{plan['source_locale'] or '?'} → {plan['target_locale'] or '?'}"
    batches = f"{plan['batches']:,} {'batch' if plan['batches'] == 1 else 'batches'}"
    places = [
        p
        for given in plan["sends_to"].values()
        for p in (["not stated"] if given is None else given)
    ]
    lines = [
        (
            "Corpus",
            f"{plan['corpus']} ({languages}), {counted(plan['entries'], 'entry')} in {batches}",
        ),
        ("Pipeline", " → ".join(plan["pipeline"])),
        ("Text goes to", f"{', '.join(places) or 'nowhere'} (terms: {plan['sharing']})"),
        ("Metrics", ", ".join(plan["metrics"]) or "none"),
    ]
    lines += [
        ("Missing", f"{key}: {why}") for key, why in plan["missing"].items() if key in WEIGHTS
    ]
    lines += [("Uses", f"{r['name']} ({r['role']})") for r in plan["resources"]]
    for key, value in plan["preview"].items():
        label = key.removesuffix("_usd").replace("_", " ").capitalize()
        lines.append((label, money(value) if key.endswith("_usd") else str(value)))
    return lines
