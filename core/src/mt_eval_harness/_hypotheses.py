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

    def __init__(self, path: Path, entries: Sequence[Entry], ids: Sequence[object] | None) -> None:
        self._name = path.name
        known = [str(entry.id) for entry in entries]
        has_records = path.suffix.lower() in (".json", ".jsonl", ".ndjson", ".tsv")
        self.outputs = _records(path, known) if has_records else _lines(path, known, ids)

    async def translate(
        self, entries: list[dict[str, Any]], config: object
    ) -> list[dict[str, Any]]:
        absent = {"error": f"{self._name} has no output for this id"}
        return [{"id": e["id"]} | self.outputs.get(str(e["id"]), absent) for e in entries]

    def run_details(self) -> dict[str, Any]:
        return {"requests": 0}


def _lines(path: Path, known: list[str], ids: Sequence[object] | None) -> dict[str, dict[str, Any]]:
    lines, chosen = read_lines(path), list(dict.fromkeys(map(str, ids or ())))
    if len(lines) == len(chosen) != len(known):
        wanted = set(chosen)
        if chosen != [id_ for id_ in known if id_ in wanted]:
            raise InputError(
                f"{path} has a line for each of --ids, but they are not in the corpus's order, so "
                "its own order is unclear. Put both in the corpus's order."
            )
        known = chosen
    if len(lines) != len(known):
        raise InputError(
            f"{path} has {len(lines)} lines but the corpus has {len(known)} entries. Give one "
            "output a line, with an empty line where there is none."
        )
    return {id_: {"predicted": line} for id_, line in zip(known, lines, strict=True)}


def _records(path: Path, ids: list[str]) -> dict[str, dict[str, Any]]:
    outputs: dict[str, dict[str, Any]] = {}
    known = set(ids)
    for row in read_table(path, set(_OUTPUT), None).rows:
        key = next((name for name in _OUTPUT if name in row.cells), None)
        if "id" not in row.cells or (key is None and not row.cells.get("error")):
            raise InputError(f'{path}, {row.place}: expected the fields "id" and "predicted".')
        id_ = str(row.cells["id"])
        if id_ in outputs:
            raise InputError(f"{path}, {row.place}: the id {id_} has an output already. Keep one.")
        if id_ not in known:
            raise InputError(
                f"{path}, {row.place}: the corpus has no id {id_}. Its ids are {some(ids, 3)}."
            )
        outputs[id_] = {"predicted": row.cells.get(key or ""), "error": row.cells.get("error")}
    return outputs
