"""Which run fills each cell, or why it is a gap."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import attrs

from mt_eval_harness._base.messages import choices
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.comparing.compare import entrant_of
from mt_eval_harness._jobs.comparing.pairing import pair
from mt_eval_harness._jobs.comparing.signatures import without_count
from mt_eval_harness._log.heads import Head
from mt_eval_harness._log.model import MetricLabel, RunLog
from mt_eval_harness._stats.matrix import RowMatrix
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.errors import InputError
from mt_eval_harness.metrics import unversioned
from mt_eval_harness.text import counted

BLENDS = ("composite", "lead")
_MARKS = {
    "cross-validated": "cross-validated",
    "leak": "had the references",
    "edited": "edited log",
    "errors": "some entries failed",
}


@attrs.define
class Cell:
    head: Head
    gap: str | None
    """Why it has no score."""
    score: float | None = None
    marks: list[str] = attrs.Factory(list)


def label_of(heads: Sequence[Head], metric: str, blends: Sequence[str] = BLENDS) -> MetricLabel:
    known = {key: MetricLabel(key.title(), 1, higher_is_better=True) for key in blends}
    for head in heads:
        known |= head.scoring.metrics
    if metric not in known and len(known) > len(blends):
        raise InputError(
            f"None of these runs has the metric '{metric}'. {choices(metric, known)} To add one to "
            "a log, use `mt-eval test LOG --metrics default,KEY`."
        )
    return known.get(metric, MetricLabel(metric, 1, higher_is_better=True))


def fill(runs: Mapping[str, Sequence[Head]], metric: str, notes: list[str]) -> dict[str, Cell]:
    """One column, from each system's runs on that corpus. The newest that has a score counts."""
    cells = {}
    widest = max((head for heads in runs.values() for head in heads), key=_extent, default=None)
    for system, heads in runs.items():
        own = [Cell(head, _why_none(head, widest or head, metric)) for head in heads]
        cells[system] = max(own, key=lambda c: (not c.gap, c.head.created, c.head.scoring.at))
        if len({cell.head.run_id for cell in own if not cell.gap}) > 1:
            notes.append(f"{system} was run more than once on a corpus. Its newest run is shown.")
    signatures = defaultdict(list)
    for cell in sorted(cells.values(), key=lambda cell: cell.head.scoring.at, reverse=True):
        for key, signature in () if cell.gap else _signatures(cell.head, metric):
            signatures[key].append((cell, signature))
    for key, found in signatures.items():
        ((usual, _),) = Counter(unversioned(own) for _, own in found).most_common(1)
        for cell, signature in found:
            if unversioned(signature) != usual:
                cell.gap = f"its {key} has other settings than the other runs'"
        if len({signature for cell, signature in found if not cell.gap}) > 1:
            notes.append(
                f"Different versions of a library computed {key}. To be sure that they agree, "
                "score the logs again with `mt-eval test`."
            )
    return cells


def _extent(head: Head) -> tuple[bool, int, str]:
    return head.status == "complete", head.scores["total"], head.created


def _why_none(head: Head, widest: Head, metric: str) -> str | None:
    """A column's runs must all be on the entries of its `widest`."""
    key, total = "composite" if metric == "lead" else metric, head.scores["total"]
    if head.status != "complete":
        return "its run is partial"
    if head.fingerprint.components.get("ids") != widest.fingerprint.components.get("ids"):
        return f"its run is on other entries ({total:,} of {head.corpus.entry_count:,})"
    if head.scores["errors"] == total:
        return "every entry failed"
    return f"its run has no {metric}" if head.scores.get(key) is None else None


def _signatures(head: Head, metric: str) -> Iterator[tuple[str, str]]:
    for key in WEIGHTS if metric in BLENDS else [metric]:
        if key in head.signatures:
            yield key, without_count(head.signatures[key])


def measure(cell: Cell, log: RunLog, metric: str, session: Session) -> RowMatrix:
    """Give the cell its score and its marks, from the rows of the whole log."""
    paired = pair([log], [log.condition], session, [metric], only_finished=False)
    run = entrant_of(paired, 0, log.run_id, log.condition, only_finished=False)
    cell.score = run.scores.get(metric)
    is_whole = paired.has_composite or metric != "composite"
    if cell.score is None or not is_whole or len(log.entries) != cell.head.scores["total"]:
        raise InputError(f"its {metric} cannot be worked out from its log here")
    cell.marks = [mark for code, mark in _MARKS.items() if code in run.warnings]
    cell.marks += filter(None, [run.cannot_win])
    if len(log.entries) < log.corpus.entry_count:
        cell.marks.append(f"on {len(log.entries):,} of {counted(log.corpus.entry_count, 'entry')}")
    return run.matrix.in_order()
