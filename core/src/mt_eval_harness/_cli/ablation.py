"""`--ablate`: what each stage adds."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness._cli.comparison_text import difference, p_text
from mt_eval_harness._scoring.significance import holm
from mt_eval_harness.comparison import compare
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, money, table, warn, wrapped

Log = Mapping[str, Any]


def variants(config: RunConfig) -> list[RunConfig]:
    """The full pipeline, the bare method, and the pipeline less each stage; each once."""
    full = tuple(config.stages)
    if not full:
        raise InputError("--ablate takes stages away, so it needs at least one --with STAGE.")
    lists = dict.fromkeys([full, (), *(full[:n] + full[n + 1 :] for n in range(len(full)))])
    return [_with_only(config, stages) for stages in lists]


def _with_only(config: RunConfig, stages: tuple[str, ...]) -> RunConfig:
    gone = {_name(spec) for spec in config.stages if spec not in stages}
    label = "+".join(map(_name, stages)) or "no stages"
    return attrs.evolve(
        config,
        stages=stages,
        options={name: given for name, given in config.options.items() if name not in gone},
        condition=config.condition and f"{config.condition}: {label}",
    )


def _name(spec: str) -> str:
    return spec.rpartition(":")[2]


def print_effects(logs: Sequence[Log], all_ran: bool, as_json: bool) -> None:
    """`logs` are one model's variants. With --json, stdout keeps to one line a run."""
    by_stages = {tuple(layer["name"] for layer in log["pipeline"][1:]): log for log in logs}
    full = max(by_stages, key=len)
    rivals = {name: full[:n] + full[n + 1 :] for n, name in enumerate(full)}
    rivals |= {"all stages": ()} if len(full) > 1 else {}
    if not all_ran or any(log["status"] != "complete" for log in logs):
        warn("Not every run of the ablation finished, so no effects are shown.")
        return
    results = {name: compare([by_stages[full], by_stages[less]]) for name, less in rivals.items()}
    shared = next(iter(results.values()))["metrics"]
    keys = [key for key in ("composite", "chrf_plus_plus") if key in shared] or list(shared)[:1]
    rows: dict[str, list[object]] = {name: [name] for name in rivals}
    for key in keys:
        tests = [
            next(t for t in result["pairs"] if t["metric"] == key) for result in results.values()
        ]
        adjusted = holm([test["p_value"] for test in tests])
        for (name, result), test, p in zip(results.items(), tests, adjusted, strict=True):
            rows[name] += difference(result, test), p_text(p)
    for name, less in rivals.items():
        with_it, without = (by_stages[stages]["totals"]["cost_usd"] for stages in (full, less))
        extra = None if with_it is None or without is None else with_it - without
        rows[name].append("unknown" if extra is None else "+-"[extra < 0] + money(abs(extra)))
    headers = ["Effect of", *(h for key in keys for h in (shared[key]["label"], "p")), "Cost"]
    note = "Each effect is the full pipeline's score less that without it; p is corrected by Holm."
    heading = f"\n{logs[0]['model']}" if logs[0]["model"] else ""
    echo(f"{heading}\n{table(rows.values(), headers)}\n{wrapped(note, '', '')}", err=as_json)
