"""Comparing runs entry by entry."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.comparing import compare as comparing
from mt_eval_harness._jobs.comparing import effects, signatures
from mt_eval_harness._log.convert import from_dict
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness._plugins.traits import MetricTraits
from mt_eval_harness._stats.matrix import RowMatrix
from mt_eval_harness._stats.ranking import rank

__all__ = ["comparable_groups", "compare", "compare_rows", "run_names", "stage_effects"]

Log = Mapping[str, Any]


def compare(logs: Sequence[Log], metrics: Sequence[str] | None = None) -> dict[str, Any]:
    """Paired tests between all the runs, as `mt-eval compare --json` prints them.

    `delta` is a's score less b's. Runs that cannot be compared raise InputError.
    """
    return comparing.compare(Session(), list(map(from_dict, logs)), metrics)


def compare_rows(runs: Sequence[Mapping[str, Any]], metrics: Sequence[str]) -> list[dict[str, Any]]:
    """Each run's `scores`, `intervals` and `ranks`, from its rows by metric and no text.

    The composite is over whichever of its five are among `metrics`.
    """
    registry, keys = Registry(), [key for key in metrics if key != "composite"]
    traits = {key: MetricTraits.of(key, registry.get("metrics", key).factory) for key in keys}
    matrices = [RowMatrix(traits, {k: np.array(run[k], np.float64) for k in keys}) for run in runs]
    return rank(matrices, list(matrices[0].overall()))[0] if matrices else []


def comparable_groups(logs: Sequence[Log]) -> list[list[Log]]:
    """Runs that may be ranked together: the same entries, composite metrics and signatures."""
    groups = signatures.alike(list(map(from_dict, logs)), Session())
    return [[logs[position] for position in group] for group in groups]


def run_names(logs: Sequence[Log]) -> list[str]:
    """A short name for each run, no two alike."""
    return comparing.run_names([(log["condition"], log["model"]) for log in logs])


def stage_effects(logs: Sequence[Log]) -> dict[str, Any]:
    """What each stage adds, from the logs of one config that `runner.Runs` ablated.

    Each of its `effects` has the `stage`, the `cost_usd` that it adds, and `tests` by metric: the
    full pipeline's score less that without the stage, as `delta`, `interval` and `p_adjusted`.
    """
    return effects.stage_effects(Session(), list(map(from_dict, logs)))
