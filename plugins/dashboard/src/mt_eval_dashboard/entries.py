"""The entries of a group, with each analysed word and each stage's note stored once."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness.logs import LogEntry, RunLog

_WORDS = "fst_acceptance_rate"


class _Pool:
    def __init__(self) -> None:
        self.values: list[Any] = []
        self._places: dict[str, int] = {}

    def place(self, value: object) -> int:
        place = self._places.setdefault(json.dumps(value), len(self.values))
        if place == len(self.values):
            self.values.append(value)
        return place


def table(
    logs: Sequence[RunLog], runs: Sequence[Mapping[str, Any]], metrics: Mapping[str, Any]
) -> dict[str, Any]:
    """`runs` are the logs' parts of their comparison, each empty if there is none.

    `entries` are `[id, source, references, their words, outputs]`, with an output for each run in
    order. An output is `[text, scores, error, words, wrong features, place in stage_notes]`. Words
    are places in `words`.
    """
    words, notes = _Pool(), _Pool()

    def detail(run: Mapping[str, Any], metric: str, part: str, n: int) -> Any:
        found = run.get("entry_details", {}).get(metric)
        return (found and found[part][n]) or []

    def output(log: RunLog, run: Mapping[str, Any], n: int) -> list[Any]:
        entry, scores = log.entries[n], (run["entry_scores"][key][n] for key in metrics)
        return [
            entry.predicted,
            [score and round(score, 4) for score in scores],
            entry.error,
            list(map(words.place, detail(run, _WORDS, "entries", n))),
            detail(run, "morphological_accuracy", "entries", n),
            notes.place(entry.metadata),
        ]

    def row(n: int, entry: LogEntry) -> list[Any]:
        analysed = next(filter(None, (detail(run, _WORDS, "references", n) for run in runs)), ())
        return [
            *(str(entry.id), entry.source, entry.references),
            [list(map(words.place, reference)) for reference in analysed],
            [output(log, run, n) for log, run in zip(logs, runs, strict=True)],
        ]

    rows = [row(n, entry) for n, entry in enumerate(logs[0].entries)]
    return {"entries": rows, "words": words.values, "stage_notes": notes.values}
