"""Comparing runs entry by entry."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.comparing import compare as comparing
from mt_eval_harness._jobs.comparing import effects, names, signatures, taking_part
from mt_eval_harness._jobs.comparing.standings import TERMS, standings
from mt_eval_harness._jobs.comparing.verdict import Entrant
from mt_eval_harness._jobs.tabling import replaced
from mt_eval_harness._jobs.tabling import table as tabling
from mt_eval_harness._log.convert import from_dict
from mt_eval_harness._log.model import Chance, SourceWords
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness._plugins.traits import MetricTraits
from mt_eval_harness._scoring.plain_warnings import WARNINGS
from mt_eval_harness._stats.matrix import Floats, RowMatrix
from mt_eval_harness._stats.ranking import rank

__all__ = [
    "TERMS",
    "WARNINGS",
    "comparable_groups",
    "compare",
    "compare_rows",
    "mark_current",
    "rank_rows",
    "run_names",
    "stage_effects",
    "table",
    "without_repeats",
]

Log = Mapping[str, Any]


def compare(
    logs: Sequence[Log],
    metrics: Sequence[str] | None = None,
    *,
    shared_entries: bool = False,
    by: Sequence[str] = (),
    per_entry: bool = False,
) -> dict[str, Any]:
    """The verdict and the paired tests between the runs, as `mt-eval compare --json` prints them.

    `delta` is a's score less b's. Runs that cannot be compared raise InputError. `per_entry` adds
    each run's `entry_scores` and `entry_details`, the compared `entry_ids`, and the positions
    of the entries in the breakdowns' `parts`.
    """
    runs = list(map(from_dict, logs))
    return comparing.compare(Session(), runs, metrics, shared_entries, by, per_entry)


def table(
    logs: Iterable[Log | str | Path],
    metric: str | None = None,
    *,
    corpora: Iterable[str] = (),
    systems: Iterable[str] = (),
) -> dict[str, Any]:
    """Systems by corpora, as `mt-eval table --json` prints it, from logs or their paths.

    The metric is the speakers' if they rated every run, and otherwise chrF++.
    `corpora` and `systems` name columns and rows that must be there even if no log fills them.
    """
    return tabling.table(Session(), logs, metric, corpora, systems)


def rank_rows(
    runs: Sequence[Mapping[str, Any]], metrics: Sequence[str], *, repeat_keys: Sequence[str] = ()
) -> dict[str, Any]:
    """The verdict and the tests of `compare`, from numbers alone. The first metric ranks the runs.

    Each run has a `run_id`, a `name`, its `rows` and `chance_rows` by metric, its `chance`,
    `copied_source` and `source_words` (or None) as in a log, and the codes of its `warnings`.
    `repeat_keys` has each row's `text.repeat_key`, unless no row repeats another.
    """
    traits = _traits(runs[0]["rows"])
    entrants = [
        Entrant(
            run["run_id"],
            run["name"],
            RowMatrix(
                traits,
                _arrays(run["rows"], traits),
                _arrays(run["chance_rows"], traits),
                repeat_keys,
            ),
            Chance(**run["chance"]),
            run["copied_source"],
            run["source_words"] and SourceWords(**run["source_words"]),
            run["warnings"],
        )
        for run in runs
    ]
    return standings(entrants, metrics, has_composite=True)


def compare_rows(runs: Sequence[Mapping[str, Any]], metrics: Sequence[str]) -> list[dict[str, Any]]:
    """Each run's `scores`, `intervals` and `ranks`, from its rows by metric and no text.

    The composite is over whichever of its five are among `metrics`.
    """
    traits = _traits(key for key in metrics if key != "composite")
    matrices = [RowMatrix(traits, _arrays(run, traits)) for run in runs]
    return rank(matrices, list(matrices[0].overall()))[0] if matrices else []


def comparable_groups(logs: Sequence[Log]) -> list[list[Log]]:
    """Runs that may be ranked together: the same entries, composite metrics and signatures."""
    groups = signatures.alike(list(map(from_dict, logs)), Session())
    return [[logs[position] for position in group] for group in groups]


def without_repeats(logs: Sequence[Log]) -> list[Log]:
    """Each system once, as `compare` takes it."""
    reasons = taking_part.repeats(list(map(from_dict, logs)))
    return [log for log, why in zip(logs, reasons, strict=True) if not why]


def mark_current(
    folder: Path, logs: Mapping[tuple[str, str], str | None], reused: Iterable[str] = ()
) -> None:
    """Note in a folder which log now stands for each system and corpus, so that `table` goes by it.

    `reused` are earlier logs whose outputs those may have taken over, under a new name.
    """
    replaced.mark_current(folder, logs, reused)


def run_names(logs: Sequence[Log]) -> list[str]:
    """A short name for each run, no two alike."""
    return names.run_names(logs)


def stage_effects(logs: Sequence[Log]) -> dict[str, Any]:
    """What each stage adds, from the logs of one config that `runner.Runs` ablated.

    Each of its `effects` has the `stage`, the `cost_usd` that it adds, and `tests` by metric: the
    full pipeline's score less that without the stage, as `delta`, `interval` and `p_adjusted`.
    """
    return effects.stage_effects(Session(), list(map(from_dict, logs)))


def _traits(keys: Iterable[str]) -> dict[str, MetricTraits]:
    registry = Registry()
    return {key: MetricTraits.of(key, registry.get("metrics", key).factory) for key in keys}


def _arrays(rows: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Floats]:
    return {key: np.array(rows[key], np.float64) for key in keys if key in rows}
