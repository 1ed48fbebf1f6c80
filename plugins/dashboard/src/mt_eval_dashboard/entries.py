"""The entries of a group, with each analysed word and each stage's note stored once."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

Log = Mapping[str, Any]


class _Pool:
    def __init__(self) -> None:
        self.values: list[Any] = []
        self._places: dict[str, int] = {}

    def place(self, value: object) -> int:
        place = self._places.setdefault(json.dumps(value), len(self.values))
        if place == len(self.values):
            self.values.append(value)
        return place


def table(logs: Sequence[Log], metric: str | None) -> dict[str, Any]:
    """`entries` are `[id, source, references, outputs]`, with an output for each run in order.

    An output is `[text, score, error, places in words, place in stage_notes]`.
    """
    words, notes = _Pool(), _Pool()

    def output(log: Log, entry: Log) -> list[Any]:
        # What an edited log says of its entries may be stale or false.
        trusted = entry if log["intact"] else {}
        score = trusted.get("scores", {}).get(metric)
        analysed = trusted.get("details", {}).get("fst_acceptance_rate") or ()
        return [
            entry["predicted"],
            None if score is None else round(score, 4),
            entry["error"],
            [words.place(word) for word in analysed],
            notes.place(entry["metadata"]),
        ]

    rows = [
        [str(same[0]["id"]), same[0]["source"], same[0]["references"], [*map(output, logs, same)]]
        for same in zip(*(log["entries"] for log in logs), strict=True)
    ]
    return {"entries": rows, "words": words.values, "stage_notes": notes.values}
