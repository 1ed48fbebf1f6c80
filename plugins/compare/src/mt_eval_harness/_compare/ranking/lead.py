"""The chance rows of the runs' lead: from their logs, or else worked out from their text."""

from collections.abc import Sequence

import attrs
import numpy as np

from mt_eval_harness._compare.rescoring.rescore import rebuilt
from mt_eval_harness._log.model import LogEntry, RunLog
from mt_eval_harness._metrics.chance import analyser_metrics, chance_rows, unfit_metrics
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.matrix import Floats
from mt_eval_harness._scoring.scorer import segment_of
from mt_eval_harness.composite import LABELS
from mt_eval_harness.text import repeat_key


@attrs.frozen
class LeadRows:
    by_run: list[dict[str, Floats]]
    """A metric that one run lacks is left out for all."""
    caveat: str | None


def lead_rows(
    session: Session,
    logs: Sequence[RunLog],
    entries: Sequence[Sequence[LogEntry]],
    keys: Sequence[str],
) -> LeadRows:
    """`entries` are each run's that are compared, and `keys` the composite's metrics."""
    unfit = {key for log in logs for key in unfit_metrics(log.warnings, log.resources)}
    wanted = [key for key in keys if key not in unfit and _has_partners(entries[0])]
    found = {key: rows for key in wanted if (rows := _of_metric(session, logs, entries, key))}
    by_run = [{key: rows[n] for key, rows in found.items()} for n in range(len(logs))]
    if not (lost := [key for key in wanted if key not in found]):
        return LeadRows(by_run, None)
    why = "Not every metric can be computed again here"
    if analyser_metrics(logs[0].resources).issuperset(lost):
        name = next(resource.name for resource in logs[0].resources if resource.role == "fst")
        why = f"The analyser that scored these runs, {name}, is not at hand"
    labels = ", ".join(LABELS[key] for key in lost)
    return LeadRows(by_run, f"{why}, so all the runs are ranked without these metrics: {labels}.")


def _has_partners(entries: Sequence[LogEntry]) -> bool:
    first = repeat_key(entries[0].source, entries[0].references)
    return any(repeat_key(entry.source, entry.references) != first for entry in entries)


def _of_metric(
    session: Session, logs: Sequence[RunLog], entries: Sequence[Sequence[LogEntry]], key: str
) -> list[Floats] | None:
    found = [_stored(log, own, key) for log, own in zip(logs, entries, strict=True)]
    if lacking := [n for n, rows in enumerate(found) if rows is None]:
        readers = [logs[n] for n in lacking]
        metrics = next(filter(None, (rebuilt(session, log, key, readers) for log in logs)), None)
        if metrics is None:
            return None
        for n in lacking:
            segments = list(map(segment_of, entries[n]))
            found[n] = chance_rows([key], segments, metrics.repeat_keys(segments), metrics).get(key)
    rows = [own for own in found if own is not None]
    return rows if len(rows) == len(logs) else None


def _stored(log: RunLog, entries: Sequence[LogEntry], key: str) -> Floats | None:
    """On other entries than the run's own, each output gets another partner."""
    if [e.index for e in entries] != [e.index for e in log.entries]:
        return None
    if not all(key in entry.chance_rows for entry in entries):
        return None
    return np.array([entry.chance_rows[key] for entry in entries], np.float64)
