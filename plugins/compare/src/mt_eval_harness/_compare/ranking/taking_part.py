"""Which of the runs that are given take part in a comparison."""

from collections.abc import Collection, Sequence
from typing import TypeVar

from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import LogEntry, RunLog
from mt_eval_harness.files import hash_value
from mt_eval_harness.logs import Log
from mt_eval_harness.text import counted

L = TypeVar("L", bound=Log)
REPEAT = "a repeat of another run"
SAMPLE = "another sample of a system that is compared"


def reached(log: RunLog) -> list[LogEntry]:
    """A stopped run is judged by these alone. What failed, it would try again."""
    return [entry for entry in log.entries if not (entry.error and log.status == "partial")]


def why_set_aside(
    logs: Sequence[RunLog], deciding: Collection[str], keep_parts: bool
) -> list[str | None]:
    """None for each run that takes part. With `keep_parts`, trials and stopped runs do."""
    reasons = [
        "a run that translated nothing" if all(entry.error for entry in log.entries) else None
        for log in logs
    ]
    if None not in reasons:
        return [None] * len(logs)
    # A trial or a stopped run must not cut down what the full runs are compared on.
    size = max((len(log.entries) for log in logs if log.status == "complete"), default=0)
    parts = [None if keep_parts else _why_a_part(log, size) for log in logs]
    again = repeats(logs, deciding)
    for more in ([part or repeat for part, repeat in zip(parts, again, strict=True)], again):
        wider = [reason or other for reason, other in zip(reasons, more, strict=True)]
        if wider.count(None) > 1:
            return wider
    return reasons


def _why_a_part(log: RunLog, size: int) -> str | None:
    if log.status != "complete":
        return "a partial run"
    own = len(log.entries)
    return f"a run on {own:,} of {counted(size, 'entry')}" if own < size else None


def repeats(logs: Sequence[RunLog], deciding: Collection[str] = ()) -> list[str | None]:
    """A system would tie with itself, so it counts once. No score chooses among its runs."""

    def worth(position: int) -> tuple[object, ...]:
        log = logs[position]
        is_rated = any(key in log.scoring.metrics for key in deciding)
        done = log.scores["total"] - log.scores["errors"]
        return log.status == "complete", len(log.entries), is_rated, done, log.created

    found: list[str | None] = [None] * len(logs)
    kept: dict[str, list[RunLog]] = {}
    for position in sorted(range(len(logs)), key=worth, reverse=True):
        log = logs[position]
        others = kept.setdefault(_system(log), [])
        found[position] = next(filter(None, (_how_repeated(log, other) for other in others)), None)
        others += [] if found[position] else [log]
    return found


def _system(log: RunLog) -> str:
    """What its user chose. Changed code is another system only if the outputs show it."""
    layers = [[part.name, part.sends_to, part.deciding_options] for part in log.pipeline]
    files = sorted(resource.hash for resource in log.pipeline_resources)
    label = log.condition if log.config.hypotheses or log.imported else None
    return hash_value([log.model, layers, files, label, log.config.temperature, log.config.folds])


def _how_repeated(log: RunLog, other: RunLog) -> str | None:
    theirs = {(e.index, e.source): e.predicted for e in other.entries if not e.error}
    if all(e.error or theirs.get((e.index, e.source)) == e.predicted for e in log.entries):
        return REPEAT
    is_same = (log.condition, log.fingerprint.components["pipeline"]) == (
        other.condition,
        other.fingerprint.components["pipeline"],
    )
    return SAMPLE if is_same and log.config.temperature and not log.config.hypotheses else None


def without_repeats(logs: Sequence[L]) -> list[L]:
    """Each system once, as `compare` takes it."""
    reasons = repeats(list(map(typed, logs)))
    return [log for log, why in zip(logs, reasons, strict=True) if not why]
