"""What each stage adds, from the runs of an ablation."""

from collections.abc import Sequence
from typing import Any

from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.comparing.compare import compare
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._stats.significance import holm
from mt_eval_harness.errors import InputError

_SHOWN = ("composite", "lead", "chrf_plus_plus")


def stage_effects(session: Session, logs: Sequence[RunLog]) -> dict[str, Any]:
    by_stages = {tuple(layer.name for layer in log.pipeline[1:]): log for log in logs}
    full = max(by_stages, key=len, default=())
    lesser = {name: full[:n] + full[n + 1 :] for n, name in enumerate(full)}
    if len(full) > 1:
        lesser["all stages"] = ()
    is_whole = full and len(by_stages) == len(logs) and by_stages.keys() >= set(lesser.values())
    if not is_whole or any(log.status != "complete" for log in logs):
        raise InputError("Give the runs of one ablation, each of them once and complete.")
    results = [compare(session, [by_stages[full], by_stages[less]]) for less in lesser.values()]
    shared = results[0]["metrics"]
    keys = [key for key in _SHOWN if key in shared] or list(shared)[:1]
    effects: list[dict[str, Any]] = []
    for name, less in lesser.items():
        with_it, without = (by_stages[stages].totals.cost_usd for stages in (full, less))
        extra = None if with_it is None or without is None else with_it - without
        effects.append({"stage": name, "cost_usd": extra, "tests": {}})
    for key in keys:
        tests = [next(t for t in result["pairs"] if t["metric"] == key) for result in results]
        for effect, test, p in zip(
            effects, tests, holm([t["p_value"] for t in tests]), strict=True
        ):
            effect["tests"][key] = {
                "delta": test["delta"],
                "interval": test["interval"],
                "p_adjusted": p,
            }
    return {"metrics": {key: shared[key] for key in keys}, "effects": effects}
