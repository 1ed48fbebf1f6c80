"""Outputs made elsewhere, as a method."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._messages import some
from mt_eval_harness._reading.corpora import read_table
from mt_eval_harness.corpus import Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_lines

_OUTPUT = ("predicted", "hypothesis", "translation", "output")


class Hypotheses:
    """One output a line in the corpus's order, or records with `id` and `predicted`."""

    sends_to = ()

    def __init__(self, path: Path, in_file: Sequence[Entry], chosen: Sequence[Entry]) -> None:
        self._name = path.name
        if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
            self.outputs = _records(path, in_file)
            return
        lines = read_lines(path)
        entries = in_file if len(lines) != len(chosen) or len(lines) == len(in_file) else chosen
        if len(lines) != len(entries):
            raise InputError(
                f"{path} has {len(lines)} lines but the corpus has {len(in_file)} entries. Give "
                "one output a line, with an empty line where there is none."
            )
        self.outputs = {str(entry.id): line for entry, line in zip(entries, lines, strict=True)}

    async def translate(
        self, entries: list[dict[str, Any]], config: object
    ) -> list[dict[str, Any]]:
        return [
            {"id": entry["id"], "predicted": self.outputs[key]}
            if (key := str(entry["id"])) in self.outputs
            else {"id": entry["id"], "error": f"{self._name} has no output for this id"}
            for entry in entries
        ]

    def run_details(self) -> dict[str, Any]:
        return {"requests": 0}


def _records(path: Path, entries: Sequence[Entry]) -> dict[str, Any]:
    outputs: dict[str, Any] = {}
    known = {str(entry.id) for entry in entries}
    for row in read_table(path, set(_OUTPUT), None).rows:
        key = next((name for name in _OUTPUT if name in row.cells), None)
        if key is None or "id" not in row.cells:
            raise InputError(f'{path}, {row.place}: expected "id" and "predicted".')
        id_ = str(row.cells["id"])
        if id_ in outputs:
            raise InputError(f"{path}, {row.place}: the id {id_} has an output already. Keep one.")
        if id_ not in known:
            raise InputError(
                f"{path}, {row.place}: the corpus has no id {id_}. Its ids are "
                f"{some([entry.id for entry in entries], 3)}."
            )
        outputs[id_] = row.cells[key]
    return outputs
