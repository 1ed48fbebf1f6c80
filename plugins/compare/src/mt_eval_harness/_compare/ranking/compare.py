"""Comparing runs entry by entry."""

from collections.abc import Sequence
from typing import Any

import attrs

from mt_eval_harness._compare.ranking.differences import differences
from mt_eval_harness._compare.ranking.entries import repeat_keys, stored_rows
from mt_eval_harness._compare.ranking.names import distinct, run_names
from mt_eval_harness._compare.ranking.pairing import Paired, check_corpus, pair
from mt_eval_harness._compare.ranking.standings import Ratings, standings, with_ratings
from mt_eval_harness._compare.ranking.taking_part import REPEAT, why_set_aside
from mt_eval_harness._compare.ranking.verdict import Entrant
from mt_eval_harness._compare.rescoring.current import as_they_stand
from mt_eval_harness._compare.rescoring.rescore import live_metrics
from mt_eval_harness._compare.rescoring.upgrade import with_todays_details
from mt_eval_harness._compare.statistics.traits import lead_metrics
from mt_eval_harness._log.convert import typed, unstructure
from mt_eval_harness._log.model import Chance, LogEntry, RunLog
from mt_eval_harness._metrics import breakdowns
from mt_eval_harness._metrics.chance import is_above_chance
from mt_eval_harness._metrics.source_use import source_use
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.matrix import RowMatrix, numbers
from mt_eval_harness._scoring.scorer import segment_of
from mt_eval_harness.composite import WEIGHTS, switched_off, tier_with_doubts
from mt_eval_harness.errors import InputError, choices
from mt_eval_harness.logs import Log
from mt_eval_harness.text import counted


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
    session, runs = Session(), list(map(typed, logs))
    names, ids = run_names(runs), distinct([log.run_id for log in runs])
    check_corpus(runs, names)
    runs = as_they_stand(session, runs)
    reasons = why_set_aside(runs, live_metrics(session), shared_entries)
    set_aside = [
        {
            "position": n,
            "run_id": ids[n],
            "name": names[n],
            "log_path": runs[n].log_path,
            "why": why,
            "is_repeat": why == REPEAT,
        }
        for n, why in enumerate(reasons)
        if why
    ]
    ids = [run_id for run_id, why in zip(ids, reasons, strict=True) if not why]
    runs = [log for log, why in zip(runs, reasons, strict=True) if not why]
    names = run_names(runs)  # a trial must not lengthen its full run's name
    paired = pair(runs, names, session, metrics)
    entrants = [entrant_of(paired, n, ids[n], names[n]) for n in range(len(runs))]
    if not metrics:
        entrants = with_ratings(entrants, [ratings_of(session, log) for log in paired.logs])
    size, whole = len(paired.entries[0]), max(log.corpus.entry_count for log in runs)
    extent = f"only {size:,} of {counted(whole, 'entry')}" if size < whole else None
    caveats = [*paired.caveats]
    caveats += [f"This rests on {extent}."] if extent else []
    result = standings(entrants, metrics, paired.has_composite, caveats)
    parts = _parts(paired.entries[0], by)
    each = [matrix.scores(matrix.values, per_entry=True) for matrix in paired.matrices]
    for n, (run, log) in enumerate(zip(result["runs"], paired.logs, strict=True)):
        entrant = entrants[n]
        run |= {
            "condition": log.condition,
            "model": log.model,
            "status": log.status,
            "tier": _tier(log, entrant, extent) if paired.has_composite else None,
            "chance": unstructure(entrant.chance),
            "log_path": log.log_path,
            "breakdowns": unstructure(breakdowns.scored(parts, entrant.matrix)),
        }
        if per_entry:
            run["entry_scores"] = {key: numbers(each[n][key]) for key in result["metrics"]}
            run["entry_details"] = _entry_details(session, log, paired.entries[n])
    ranked_scores = [scores[result["ranked_by"]] for scores in each]
    return {
        "corpus": runs[0].corpus.id,
        "entries": size,
        **result,
        **({"parts": parts, "entry_ids": [e.id for e in paired.entries[0]]} if per_entry else {}),
        "set_aside": set_aside,
        "notes": [*_set_aside_notes(set_aside), *paired.notes],
        "differences": differences(paired, ids, ranked_scores),
    }


def _set_aside_notes(set_aside: Sequence[dict[str, Any]]) -> list[str]:
    advice = (
        " To compare every run on what they all share, give `compare` the flag --shared-entries."
    )
    return [
        f"Set aside {run['name']} ({run['log_path'] or run['run_id']}), {run['why']}."
        + advice * run["why"].startswith(("a partial run", "a run on"))
        for run in set_aside
    ]


def entrant_of(paired: Paired, n: int, run_id: str, name: str) -> Entrant:
    log, entries, matrix = paired.logs[n], paired.entries[n], paired.matrices[n]
    codes = log.warning_codes
    copied, taken = log.checks.copied_source, log.checks.source_words
    is_whole = [e.index for e in entries] == [e.index for e in log.entries]
    if not (taken and is_whole):
        # The log lacks these checks, or they were of other entries.
        use = source_use(entries)
        copied, taken = use.copied, use.words
        if "added-source" not in codes and use.added:
            codes.add("added-source")
            paired.notes.append(f"{name}: {use.added}")
    chance = _chance(log, matrix)
    if log.status == "partial":  # what it did not reach was empty in its own test
        rows, segments = matrix.chance_rows, list(map(segment_of, entries))
        above, p = is_above_chance(matrix, rows, segments) if rows else (None, None)
        chance = attrs.evolve(chance, above_chance=above, p_value=p)
    return Entrant(
        run_id, name, matrix, chance, copied or 0, taken, codes, log.checks.cost_of_marks
    )


def ratings_of(session: Session, log: RunLog) -> Ratings | None:
    """Its rows for the metric that decides, whether or not the other runs have any."""
    for key, traits in live_metrics(session).items():
        if traits.decides and key in log.scoring.metrics:
            rows = {key: stored_rows(log.entries, key)}
            matrix = RowMatrix({key: traits}, rows, None, repeat_keys(log.entries))
            return Ratings(key, log.signatures[key], matrix)
    return None


def _chance(log: RunLog, matrix: RowMatrix) -> Chance:
    """On the entries that are compared, so that the composite less its level is the lead."""
    scores = matrix.overall()
    composite, lead = scores.get("composite"), scores.get("lead")
    is_whole = set(lead_metrics(matrix)) == WEIGHTS.keys() & log.scoring.metrics
    if composite is None or lead is None or not is_whole:
        return log.chance
    return attrs.evolve(log.chance, composite=composite - lead, lead=lead)


def _tier(log: RunLog, entrant: Entrant, extent: str | None) -> str | None:
    if (composite := entrant.scores.get("composite")) is None:
        return None
    is_short, is_folded = bool(switched_off(log.missing)), "cross-validated" in log.warning_codes
    tier = tier_with_doubts(composite, unstructure(entrant.chance), is_short, is_folded)
    marks = [None if log.status == "complete" else f"{log.status} run", extent and f"on {extent}"]
    return ", ".join(filter(None, [tier, *marks]))


def _parts(entries: Sequence[LogEntry], by: Sequence[str]) -> breakdowns.Parts:
    parts = breakdowns.parts(entries, by)
    for field in by:
        if field not in parts:
            known = choices(field, breakdowns.fields(entries))
            raise InputError(f"The corpus's entries have no field '{field}'. {known}")
    return parts


def _entry_details(session: Session, log: RunLog, entries: Sequence[LogEntry]) -> dict[str, Any]:
    """By metric, its `entries` and `references`, each with a value for every entry."""
    at = {entry.index: entry for entry in with_todays_details(session, log).entries}
    return {
        key: {
            "entries": [at[entry.index].details.get(key) for entry in entries],
            "references": [at[entry.index].reference_details.get(key) for entry in entries],
        }
        for key in log.details
    }
