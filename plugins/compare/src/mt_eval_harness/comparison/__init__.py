"""Comparing runs entry by entry."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mt_eval_harness._compare.for_pages import markdown_cell, tests_by_place
from mt_eval_harness._compare.ranking.compare import compare
from mt_eval_harness._compare.ranking.effects import stage_effects
from mt_eval_harness._compare.ranking.names import names_of, run_names
from mt_eval_harness._compare.ranking.signatures import comparable_groups
from mt_eval_harness._compare.ranking.standings import TERMS, standings
from mt_eval_harness._compare.ranking.taking_part import without_repeats
from mt_eval_harness._compare.ranking.verdict import Entrant
from mt_eval_harness._compare.rescoring import current
from mt_eval_harness._compare.rescoring.live import WARNINGS
from mt_eval_harness._compare.rescoring.rereading import all_ids, scoring_files, what_was_seen
from mt_eval_harness._compare.statistics.ranking import rank_ranges
from mt_eval_harness._compare.tabling.replaced import mark_current
from mt_eval_harness._compare.tabling.table import cells_of, table
from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import Chance, RunLog, SourceWords
from mt_eval_harness._pipeline.secrets import Secrets
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness._scoring.matrix import Floats, MetricTraits, RowMatrix
from mt_eval_harness.logs import Log

__all__ = [
    "TERMS",
    "WARNINGS",
    "all_ids",
    "as_they_stand",
    "cells_of",
    "check_installed",
    "comparable_groups",
    "compare",
    "mark_current",
    "markdown_cell",
    "names_of",
    "rank_ranges",
    "rank_rows",
    "run_names",
    "scoring_files",
    "stage_effects",
    "table",
    "tests_by_place",
    "what_was_seen",
    "without_keys",
    "without_repeats",
]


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


def as_they_stand(logs: Iterable[Log]) -> list[RunLog]:
    """Under today's scoring rules, and with their review's ratings as they are now."""
    return current.as_they_stand(Session(), list(map(typed, logs)))


def without_keys(data: Any, logs: Iterable[RunLog]) -> Any:
    """JSON-like data, less any key that stands in those logs' options."""
    secrets, options = Secrets(), [log.config.options for log in logs]
    for own in options:
        secrets.note(own)
    return secrets.scrub(data) if secrets.found_in(repr(options)) else data


def _traits(keys: Iterable[str]) -> dict[str, MetricTraits]:
    registry = Registry()
    return {key: MetricTraits.of(key, registry.get("metrics", key).factory) for key in keys}


def _arrays(rows: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Floats]:
    return {key: np.array(rows[key], np.float64) for key in keys if key in rows}


def check_installed(metrics: Iterable[str]) -> None:
    """Raise InputError unless a plugin offers each of them, so that its rows can be ranked."""
    _traits(metrics)
