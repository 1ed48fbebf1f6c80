"""Which run fills each cell, or why it is a gap."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import attrs

from mt_eval_harness._compare.ranking.alike import Basis
from mt_eval_harness._compare.ranking.compare import entrant_of, ratings_of
from mt_eval_harness._compare.ranking.pairing import pair
from mt_eval_harness._compare.ranking.signatures import without_count
from mt_eval_harness._compare.ranking.standings import with_ratings
from mt_eval_harness._compare.ranking.verdict import Entrant
from mt_eval_harness._compare.rescoring.live import find, with_live
from mt_eval_harness._compare.rescoring.rescore import live_metrics
from mt_eval_harness._compare.rescoring.upgrade import by_todays_rules
from mt_eval_harness._compare.statistics.traits import direction
from mt_eval_harness._log.model import Head, MetricLabel, RunLog
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.matrix import RowMatrix
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.errors import InputError, choices
from mt_eval_harness.text import counted

BLENDS = ("composite", "lead")
_MARKS = {
    "cross-validated": "cross-validated",
    "leak": "had the references",
    "seen-by-llms": "has probably seen the corpus",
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
    barred: str | None = None
    """Why it cannot win on its corpus."""
    signature: str | None = None
    figures: Mapping[str, object] | None = None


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
        own = [Cell(head, _why_none(head, widest or head)) for head in heads]
        cells[system] = max(own, key=lambda cell: (not cell.gap, *_newest(cell.head, metric)))
        if len({cell.head.run_id for cell in own if not cell.gap}) > 1:
            notes.append(f"{system} was run more than once on a corpus. Its newest run is shown.")
    return cells


def _newest(head: Head, metric: str) -> tuple[object, ...]:
    return head.created, metric in head.signatures, head.scoring.at


def _extent(head: Head) -> tuple[bool, int, str]:
    return head.status == "complete", head.scores["total"], head.created


def _why_none(head: Head, widest: Head) -> str | None:
    """A column's runs must all be on the entries of its `widest`."""
    if head.status != "complete":
        return "its run is partial" if head.status == "partial" else "every entry failed"
    if head.fingerprint.components.get("ids") != widest.fingerprint.components.get("ids"):
        total, whole = head.scores["total"], head.corpus.entry_count
        return f"its run is on other entries ({total:,} of {whole:,})"
    return None


@attrs.frozen
class Measuring:
    """Gives cells their scores and marks, from the rows of one whole log at a time."""

    session: Session
    reopen: Callable[[Head], RunLog]
    metric: str
    heeds_ratings: bool
    notes: list[str]
    per_corpus: bool

    def column(self, column: Mapping[str, Cell]) -> dict[str, RowMatrix]:
        """By system, the rows of each cell that is no gap."""
        cells = {system: cell for system, cell in column.items() if not cell.gap}
        heads = [cell.head for cell in cells.values()]
        basis = Basis(self.session, heads, [self.metric]) if self._are_unlike(heads) else None
        self.notes.extend([basis.note] if basis else [])
        runs, ratings, signatures = {}, [], {}
        for (system, cell), found in zip(cells.items(), find(self.session, heads), strict=True):
            try:
                log = self.reopen(cell.head)
                log = basis.score(log) if basis else by_todays_rules(self.session, log)
                log = with_live(self.session, log, found)
                runs[system] = self._measure(cell, log, system)
            except InputError as error:
                cell.gap, cell.score = str(error).rstrip("."), None
                continue
            ratings.append(ratings_of(self.session, log) if self.heeds_ratings else None)
            signatures[system] = self._signatures(log)
        self._bar(cells, with_ratings(list(runs.values()), ratings))
        usual = Counter(signatures.values()).most_common(1)
        for system, own in signatures.items():
            if own != usual[0][0]:
                cells[system].gap = f"its {self.metric} cannot be scored here as the other runs' is"
                cells[system].score = None
        return {s: _in_order(run.matrix) for s, run in runs.items() if not cells[s].gap}

    def _signatures(self, run: Head) -> tuple[str, ...]:
        keys = WEIGHTS if self.metric in BLENDS else [self.metric]
        return tuple(without_count(run.signatures.get(key, "")) for key in keys)

    def _are_unlike(self, heads: Sequence[Head]) -> bool:
        is_live = self.metric in live_metrics(self.session)
        return not is_live and len(set(map(self._signatures, heads))) > 1

    def _measure(self, cell: Cell, log: RunLog, system: str) -> Entrant:
        metric = self.metric
        if log.scores.get("composite" if metric == "lead" else metric) is None:
            raise InputError(f"its run has no {metric}")
        paired = pair([log], [log.condition], self.session, [metric])
        run = entrant_of(paired, 0, log.run_id, system)
        cell.score = run.scores.get(metric)
        is_whole = paired.has_composite or metric != "composite"
        if cell.score is None or not is_whole or len(log.entries) != cell.head.scores["total"]:
            raise InputError(f"its {metric} cannot be worked out from its log here")
        cell.signature = log.signatures.get("composite" if metric == "lead" else metric)
        cell.marks = [mark for code, mark in _MARKS.items() if code in run.warnings]
        if len(log.entries) < (whole := log.corpus.entry_count):
            cell.marks.append(f"on {len(log.entries):,} of {counted(whole, 'entry')}")
        return run

    def _bar(self, cells: Mapping[str, Cell], runs: Sequence[Entrant]) -> None:
        """As `compare` does: also the best of the rest, if only the source put it there."""
        if not runs or ((traits := runs[0].matrix.metrics.get(self.metric)) and traits.decides):
            return
        sign, is_first = direction(runs[0].matrix, self.metric), True
        order = sorted(runs, key=lambda run: -sign * (run.scores[self.metric] or 0))
        for position, run in enumerate(order):
            why = run.cannot_win
            if is_first and not why and (plainer := run.plainer_among(order[position + 1 :])):
                why = f"only {plainer.name} with more of the source"
            is_first &= bool(why)
            cells[run.name].barred = why
            cells[run.name].marks += filter(None, [why])


def _in_order(matrix: RowMatrix) -> RowMatrix:
    """With its metrics by name, so that matrices from different logs line up."""
    rows = {key: matrix.rows(key) for key in sorted(matrix.metrics)}
    return RowMatrix(
        matrix.metrics, rows, dict(sorted(matrix.chance_rows.items())), matrix.repeat_keys
    )
