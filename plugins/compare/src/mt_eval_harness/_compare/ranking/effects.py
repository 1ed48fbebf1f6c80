"""An ablation: its configs, and from their runs what each stage adds."""

from collections.abc import Sequence
from typing import Any

import attrs

from mt_eval_harness._compare.ranking.compare import compare
from mt_eval_harness._compare.statistics.all_pairs import holm
from mt_eval_harness._log.convert import typed
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import Log

_SHOWN = ("composite", "lead", "chrf_plus_plus")


def ablations(config: RunConfig) -> list[RunConfig]:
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


def stage_effects(logs: Sequence[Log]) -> dict[str, Any]:
    """What each stage adds, from the logs of one config that `runner.Runs` ablated.

    Each of its `effects` has the `stage`, the `cost_usd` that it adds, and `tests` by metric: the
    full pipeline's score less that without the stage, as `delta`, `interval` and `p_adjusted`.
    """
    by_stages = {tuple(layer.name for layer in log.pipeline[1:]): log for log in map(typed, logs)}
    full = max(by_stages, key=len, default=())
    lesser = {name: full[:n] + full[n + 1 :] for n, name in enumerate(full)}
    if len(full) > 1:
        lesser["all stages"] = ()
    is_whole = full and len(by_stages) == len(logs) and by_stages.keys() >= set(lesser.values())
    if not is_whole or any(log.status != "complete" for log in by_stages.values()):
        raise InputError("Give the runs of one ablation, each of them once and complete.")
    results = [compare([by_stages[full], by_stages[less]]) for less in lesser.values()]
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
