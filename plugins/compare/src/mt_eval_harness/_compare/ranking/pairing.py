"""Lining runs up entry by entry, or saying why they cannot be."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._compare.ranking.alike import Basis
from mt_eval_harness._compare.ranking.entries import repeat_keys, stored_rows
from mt_eval_harness._compare.ranking.lead import lead_rows
from mt_eval_harness._compare.ranking.names import corpus_names
from mt_eval_harness._compare.ranking.signatures import settled
from mt_eval_harness._compare.ranking.taking_part import reached
from mt_eval_harness._compare.ranking.verdict import lead_basis
from mt_eval_harness._compare.rescoring.live import OF_A_DECISION, find, with_live
from mt_eval_harness._compare.rescoring.rescore import live_metrics, rescore
from mt_eval_harness._log.model import LogEntry, RunLog
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.matrix import MetricTraits, RowMatrix
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.errors import InputError, choices
from mt_eval_harness.language import language_code
from mt_eval_harness.text import counted, short_list

# What bears on a comparison, among a run's own warnings.
_CARRIED = (
    "partial",
    "errors",
    "edited",
    "imported",
    "leak",
    "cross-validated",
    "added-source",
    "placeholders",
    "redacted",
    "not-above-chance",
    "shared-analyser",
    "spelling",
    "resource-missing",
    "metric-failed",
)
_OF_ALL_ENTRIES = ("partial", "errors", "not-above-chance")


@attrs.frozen
class Paired:
    logs: Sequence[RunLog]
    entries: list[list[LogEntry]]
    """Each run's shared entries, in one order."""
    matrices: list[RowMatrix]
    has_composite: bool
    """Whether the runs' composites are over the same metrics, and so may be compared."""
    notes: list[str]
    caveats: list[str]
    """What the verdict must say about how the runs were lined up."""


def pair(
    logs: Sequence[RunLog], names: Sequence[str], session: Session, asked: Sequence[str] | None
) -> Paired:
    # Stored rows are trusted only while the log is as it was written.
    logs = [log if log.is_intact else _scored_again(session, log) for log in logs]
    notes: list[str] = []
    if _are_unlike(session, logs, asked):
        basis = Basis(session, logs, asked or ())
        logs = list(map(basis.score, logs))
        notes.append(basis.note)
    keys = _shared_metrics(logs, names, session, asked, notes)
    entries = _shared_entries(logs, names, notes)
    repeats = repeat_keys(entries[0])
    metrics = {
        key: MetricTraits.of(key, session.registry.get("metrics", key).factory) for key in keys
    }
    lead = lead_rows(session, logs, entries, [key for key in keys if key in _blended(asked)])
    matrices = [
        RowMatrix(metrics, {key: stored_rows(own, key) for key in keys}, rows, repeats)
        for own, rows in zip(entries, lead.by_run, strict=True)
    ]
    composites = {log.signatures.get("composite") for log in logs}
    in_composite = {key for log in logs for key in WEIGHTS if key in log.scoring.metrics}
    caveats = [lead.caveat] if lead.caveat else []
    if len(composites) > 1:
        notes.append("The composites are over different metrics, so they are not compared.")
        shared = lead_basis(matrices[0])
        caveats.append(f"Only the metrics that all the runs have count in the lead: {shared}.")
    for log, name in zip(logs, names, strict=True):
        carried = {*_CARRIED} - {*(_OF_ALL_ENTRIES if log.status == "partial" else ())}
        notes += [f"{name}: {w.message}" for w in log.warnings if w.code in carried]
    has_composite = len(composites) == 1 and in_composite <= set(keys)
    deciding = [
        key for key in (asked[:1] if asked else keys) if key in keys and metrics[key].decides
    ]
    doubts = {w.message: None for log in logs for w in log.warnings if w.code == OF_A_DECISION}
    if deciding:
        caveats = list(doubts)
    elif not asked:
        caveats += list(_undecided(logs, names, session)) or doubts
    elif asked[0] != "lead":
        caveats = []
    return Paired(logs, entries, matrices, has_composite, notes, caveats)


def _scored_again(session: Session, log: RunLog) -> RunLog:
    (found,) = find(session, [log])
    return with_live(session, rescore(session, log), found)


def _are_unlike(session: Session, logs: Sequence[RunLog], asked: Sequence[str] | None) -> bool:
    """Whether scoring them again would change what can be compared."""
    known = set(session.registry.names("metrics")) - live_metrics(session).keys()
    wanted = known & {*(asked or known), *_blended(asked)}
    having = Counter(key for log in logs for key in log.scoring.metrics if key in wanted)
    if any(having[key] < len(logs) for key in having if key in WEIGHTS or asked):
        return True
    shared = [key for key in having if having[key] == len(logs)]
    first, *others = settled(logs, shared, session)
    return any(own != first for own in others)


def _undecided(logs: Sequence[RunLog], names: Sequence[str], session: Session) -> Iterator[str]:
    """Where only some of the runs have a metric that decides."""
    for metric in session.registry.all("metrics"):
        traits = MetricTraits.of(metric.name, metric.factory)
        having = [
            n for n, log in zip(names, logs, strict=True) if metric.name in log.scoring.metrics
        ]
        if traits.decides and having:
            yield (
                f"The {traits.label} score decides nothing here, since it is given only for "
                f"{short_list(having, 3)}. Have the others judged too, or compare only the runs "
                "that have it."
            )


def _blended(asked: Sequence[str] | None) -> Collection[str]:
    """The metrics of the composite and the lead, if either is wanted."""
    return WEIGHTS if not asked or {"composite", "lead"} & set(asked) else ()


def _shared_metrics(
    logs: Sequence[RunLog],
    names: Sequence[str],
    session: Session,
    asked: Sequence[str] | None,
    notes: list[str],
) -> list[str]:
    anywhere = list(dict.fromkeys(key for log in logs for key in log.scoring.metrics))
    shared = [key for key in anywhere if all(key in log.scoring.metrics for log in logs)]
    usable = [key for key in shared if key in session.registry.names("metrics")]
    for key in asked or ():
        if key not in (*usable, "composite", "lead"):
            raise InputError(
                f"Not all of these runs can be compared on '{key}'. {choices(key, usable)}"
            )
    keys = [key for key in usable if not asked or key in asked or key in _blended(asked)]
    signatures = settled(logs, keys, session)
    for log, name, own in zip(logs, names, signatures, strict=True):
        for key in [key for key in keys if own[key] != signatures[0][key]]:
            if asked or key in WEIGHTS or key in live_metrics(session):
                raise InputError(
                    f"These runs have unlike signatures for {key}, and it cannot be computed again "
                    f"here, so their scores cannot be compared:\n  {names[0]}: "
                    f"{logs[0].signatures[key]}\n"
                    f"  {name}: {log.signatures[key]}\n"
                    "Score them together with `mt-eval test`, or compare other --metrics."
                )
            keys.remove(key)
    if not asked and (left := [key for key in anywhere if key not in keys]):
        notes.append(f"Left out, as not every run has it alike: {short_list(left)}.")
    if not keys:
        raise InputError("These runs share no metric. Score them alike with `mt-eval test LOG`.")
    return keys


def _shared_entries(
    logs: Sequence[RunLog], names: Sequence[str], notes: list[str]
) -> list[list[LogEntry]]:
    by_index = [{entry.index: entry for entry in log.entries} for log in logs]
    if any(log.imported for log in logs):
        # An imported run does not say where in the corpus its entries were.
        by_index = [_by_text(log) for log in logs]
        for a, b in combinations(range(len(logs)), 2):
            if logs[a].imported or logs[b].imported:
                _check_imported(logs[a], logs[b], f"{names[a]} and {names[b]}")
    shared = [index for index in by_index[0] if all(index in own for own in by_index)]
    for log, entry_at in zip(logs, by_index, strict=True):
        done = {entry.index for entry in reached(log)}
        shared = [index for index in shared if entry_at[index].index in done]
    if not shared:
        raise InputError("These runs have no entry in common. Run them with the same --ids.")
    entries = [[own[index] for index in shared] for own in by_index]
    for own, name in zip(entries, names, strict=True):
        for first, entry in zip(entries[0], own, strict=True):
            if (first.source, first.references) != (entry.source, entry.references):
                raise InputError(
                    f"Entry {entry.id} has another source or reference in {name} than in "
                    f"{names[0]}, so they are different corpora. Use the logs as they were written."
                )
    if any(len(own) > len(shared) for own in by_index):
        sizes = ", ".join(f"{len(own):,}" for own in by_index)
        notes.append(
            f"Only the {counted(len(shared), 'shared entry')} are compared (the runs have {sizes})."
        )
    return entries


def _by_text(log: RunLog) -> dict[Any, LogEntry]:
    """Entries by their source and references, and by which repeat of those they are."""
    seen: Counter[tuple[str, ...]] = Counter()
    entries = {}
    for entry in log.entries:
        text = (entry.source, *entry.references)
        seen[text] += 1
        entries[text, seen[text]] = entry
    return entries


def _check_imported(log: RunLog, other: RunLog, both: str) -> None:
    """Two runs are on one corpus if one's entries are among the other's, or their file is one."""
    advice = "Run both on one file."
    for side in ("source", "target"):
        one, two = (getattr(run.corpus, f"{side}_locale") for run in (log, other))
        if one and two and language_code(one) != language_code(two):
            raise InputError(
                f"{both} are on different corpora: their {side} languages are {one} and {two}. "
                + advice
            )
    first, second = _by_text(log), _by_text(other)
    only_second = {entry.source for key, entry in second.items() if key not in first}
    only_first = [entry for key, entry in first.items() if key not in second]
    if changed := [entry.id for entry in only_first if entry.source in only_second]:
        raise InputError(
            f"{both} are on different corpora: they have other references for the same source "
            f"(id {short_list(changed)}). {advice}"
        )
    files = {Path(run.config.corpus_path or "").name for run in (log, other)}
    shared = len(first) - len(only_first)
    if only_first and only_second and not (shared and len(files) == 1 and all(files)):
        raise InputError(
            f"{both} are on different corpora: they share {counted(shared, 'entry')} of "
            f"{len(first):,} and {len(second):,}. {advice}"
        )


def check_corpus(logs: Sequence[RunLog], names: Sequence[str]) -> None:
    """An imported run's hash covers only its own entries, so it is checked by its text."""
    names = [name for log, name in zip(logs, names, strict=True) if not log.imported]
    logs = [log for log in logs if not log.imported]
    for log, name in zip(logs, names, strict=True):
        first = logs[0].corpus
        # Text in two Unicode forms is brought into one, and then checked entry by entry.
        may_be_same = log.config.normalize != logs[0].config.normalize
        may_be_same &= log.corpus.entry_count == first.entry_count
        if (corpus := log.corpus).hash != first.hash and not may_be_same:
            one, other = (
                f"{label} ({counted(c.entry_count, 'entry')}, hash {c.hash[:8]})"
                for label, c in zip(corpus_names([logs[0], log]), (first, corpus), strict=True)
            )
            advice = "Run both on one file. For several corpora side by side, use `mt-eval table`."
            if log.config.keep_empty != logs[0].config.keep_empty:
                advice = "Only one used --keep-empty; run them alike."
            raise InputError(
                f"These runs are on different corpora: {names[0]} on {one}, {name} on {other}. "
                + advice
            )
