"""Comparing runs entry by entry."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from mt_eval_harness._base.messages import choices
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.comparing.details import entry_details
from mt_eval_harness._jobs.comparing.differences import differences
from mt_eval_harness._jobs.comparing.names import distinct, run_names
from mt_eval_harness._jobs.comparing.pairing import Paired, check_corpus, pair
from mt_eval_harness._jobs.comparing.standings import standings
from mt_eval_harness._jobs.comparing.verdict import Entrant
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.model import Chance, LogEntry, RunLog
from mt_eval_harness._scoring import breakdowns
from mt_eval_harness._scoring.source_use import source_use
from mt_eval_harness._stats.matrix import RowMatrix, numbers
from mt_eval_harness.composite import WEIGHTS, marked_tier
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import counted, short_list


def compare(
    session: Session,
    logs: Sequence[RunLog],
    metrics: Sequence[str] | None = None,
    shared_entries: bool = False,
    by: Sequence[str] = (),
    per_entry: bool = False,
) -> dict[str, Any]:
    """docs/reference/comparing.md describes the result."""
    names, ids = run_names([log.stored for log in logs]), distinct([log.run_id for log in logs])
    check_corpus(logs, names)
    reasons = [None] * len(logs) if shared_entries else _why_set_aside(logs, bool(metrics))
    set_aside = [
        {
            "position": n,
            "run_id": ids[n],
            "name": names[n],
            "log_path": logs[n].stored.get("log_path"),
            "why": why,
        }
        for n, why in enumerate(reasons)
        if why
    ]
    ids = [run_id for run_id, why in zip(ids, reasons, strict=True) if not why]
    logs = [log for log, why in zip(logs, reasons, strict=True) if not why]
    names = run_names([log.stored for log in logs])  # a trial must not lengthen its full run's name
    paired = pair(logs, names, session, metrics, shared_entries)
    entrants = [entrant_of(paired, n, ids[n], names[n], shared_entries) for n in range(len(logs))]
    size, whole = len(paired.entries[0]), max(log.corpus.entry_count for log in logs)
    extent = f"only {size:,} of {counted(whole, 'entry')}" if size < whole else None
    caveats = [*_repeats(logs, names), *paired.caveats]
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
            "log_path": log.stored.get("log_path"),
            "breakdowns": unstructure(breakdowns.scored(parts, entrant.matrix)),
        }
        if per_entry:
            run["entry_scores"] = {key: numbers(each[n][key]) for key in result["metrics"]}
            run["entry_details"] = entry_details(session, log, paired.entries[n])
    ranked_scores = [scores[result["ranked_by"]] for scores in each]
    return {
        "corpus": logs[0].corpus.id,
        "entries": size,
        **result,
        **({"parts": parts} if per_entry else {}),
        "set_aside": set_aside,
        "notes": [*_set_aside_notes(set_aside), *paired.notes],
        "differences": differences(paired, ids, ranked_scores),
    }


def _why_set_aside(logs: Sequence[RunLog], metrics_are_chosen: bool) -> list[str | None]:
    """A trial or a stopped run must not cut down what the full runs are compared on."""
    size = max((len(log.entries) for log in logs if log.status == "complete"), default=0)

    def why(log: RunLog) -> str | None:
        if log.status != "complete":
            return "a partial run"
        own = len(log.entries)
        return f"a run on {own:,} of {counted(size, 'entry')}" if own < size else None

    reasons = list(map(why, logs))
    # Without chrF++, little is left of the lead.
    narrow = [
        reason
        or (None if "chrf_plus_plus" in log.scoring.metrics else "a run scored without chrF++")
        for log, reason in zip(logs, reasons, strict=True)
    ]
    if narrow.count(None) > 1 and not metrics_are_chosen:
        return narrow
    return reasons if reasons.count(None) > 1 else [None] * len(logs)


def _repeats(logs: Sequence[RunLog], names: Sequence[str]) -> Iterator[str]:
    """A run that was made twice ties with itself, and so cannot win."""
    alike = defaultdict(list)
    for log, name in zip(logs, names, strict=True):
        outputs = tuple(entry.predicted for entry in log.entries)
        alike[log.condition, log.fingerprint.hash, outputs].append(name)
    for same in (own for own in alike.values() if len(own) > 1):
        yield (
            "These are repeats of one run, with the same settings and outputs: "
            f"{short_list(same)}. Keep one of their logs, and delete the rest."
        )


def _set_aside_notes(set_aside: Sequence[dict[str, Any]]) -> list[str]:
    return [
        f"Set aside {run['name']} ({run['log_path'] or run['run_id']}), {run['why']}. To compare "
        "every run on what they all share, give `compare` the flag --shared-entries."
        for run in set_aside
    ]


def entrant_of(paired: Paired, n: int, run_id: str, name: str, only_finished: bool) -> Entrant:
    log, entries, matrix = paired.logs[n], paired.entries[n], paired.matrices[n]
    codes = log.warning_codes - {"partial"}
    copied, taken = log.checks.copied_source, log.checks.source_words
    if not taken or [e.index for e in entries] != [e.index for e in log.entries]:
        # The log is older than these checks, or they were of other entries.
        use = source_use(entries)
        copied, taken = use.copied, use.words
        if "added-source" not in codes and use.added:
            codes.add("added-source")
            paired.notes.append(f"{name}: {use.added}")
    if log.status != "complete" and not only_finished:
        codes.add("partial")
    return Entrant(run_id, name, matrix, _chance(log, matrix), copied or 0, taken, codes)


def _chance(log: RunLog, matrix: RowMatrix) -> Chance:
    """On the entries that are compared, so that the composite less its level is the lead."""
    scores = matrix.overall()
    composite, lead = scores.get("composite"), scores.get("lead")
    is_whole = set(matrix.lead_metrics) == WEIGHTS.keys() & log.scoring.metrics
    if composite is None or lead is None or not is_whole:
        return log.chance
    return attrs.evolve(log.chance, composite=composite - lead, lead=lead)


def _tier(log: RunLog, entrant: Entrant, extent: str | None) -> str | None:
    if entrant.scores.get("composite") is None:
        return None
    facts = {"scores": entrant.scores, "chance": unstructure(log.chance), "missing": log.missing}
    facts["warnings"] = unstructure(log.warnings)
    marks = ["partial run" if "partial" in entrant.warnings else None, extent and f"on {extent}"]
    return ", ".join(filter(None, [marked_tier(facts), *marks]))


def _parts(entries: Sequence[LogEntry], by: Sequence[str]) -> breakdowns.Parts:
    parts = breakdowns.parts(entries, by)
    for field in by:
        if field not in parts:
            known = choices(field, breakdowns.fields(entries))
            raise InputError(f"The corpus's entries have no field '{field}'. {known}")
    return parts
