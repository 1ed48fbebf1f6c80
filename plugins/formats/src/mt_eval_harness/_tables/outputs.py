"""A file of outputs that were made elsewhere."""

from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._tables import columns
from mt_eval_harness._tables.cells import id_of, text_of
from mt_eval_harness._tables.columns import Columns
from mt_eval_harness._tables.formats import is_table, read_table
from mt_eval_harness._tables.lines import filled_length, read_lines
from mt_eval_harness._tables.names import ABOUT, OUTPUT, REFERENCE, SURE_SOURCE, named
from mt_eval_harness._tables.table import Choices, ReadOptions, Row, Table
from mt_eval_harness._terms import terms_of
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, suffix_of
from mt_eval_harness.text import counted, match_key, short_list, tidy

Output = dict[str, Any]


class Outputs:
    """One output a line in the corpus's order, or a table in any corpus format.

    It is its own method, which looks each entry up.
    """

    sends_to = ()

    def __init__(self, path: Path, entries: Sequence[Entry], config: RunConfig) -> None:
        self._path, self._ids = path, config.ids
        self._entries = {str(entry.id): entry for entry in entries}
        plain = attrs.evolve(config, source_field=None, target_field=None)
        options = ReadOptions(plain, OUTPUT + REFERENCE, are_outputs=True)
        plain = options.format_config(path)
        listed = None if is_table(path) else read_lines(path, plain)
        table = listed or read_table(path, options)
        self.notes, self.terms = table.notes, terms_of(path, table.about, table.texts())
        self.reading = options.choices.made
        if listed is None:
            self._by_id = self._from_table(table, options.choices)
        else:
            lines = [row.cells["1"] or "" for row in listed.rows]
            if len(lines) > len(entries) >= filled_length(lines):
                lines = lines[: len(entries)]
            pairs = zip(self._in_order(len(lines), "lines"), lines, strict=True)
            self._by_id = {id_: {"predicted": line} for id_, line in pairs}

    def content_hash(self) -> str:
        return hash_value([self._by_id.get(id_) for id_ in self._entries])

    def texts(self) -> list[str | None]:
        return [self._by_id.get(id_, {}).get("predicted") for id_ in self._entries]

    async def translate(self, entries: list[dict[str, Any]], config: object) -> list[Output]:
        absent = {"error": f"{self._path.name} has no output for this id"}
        return [{"id": e["id"]} | self._by_id.get(str(e["id"]), absent) for e in entries]

    def run_details(self) -> dict[str, Any]:
        return {"requests": 0}

    def _in_order(self, size: int, unit: str) -> list[str]:
        """The ids that this many outputs belong to."""
        known, chosen = list(self._entries), list(dict.fromkeys(map(str, self._ids or ())))
        if size == len(known):
            return known
        if size != len(chosen) or not size:
            raise InputError(
                f"{self._path} has {size} {unit} but the corpus has {len(known)} entries. Give "
                "one output a line, with an empty line where there is none; or a table with ids."
            )
        if chosen != sorted(chosen, key={id_: n for n, id_ in enumerate(known)}.__getitem__):
            raise InputError(
                f"{self._path} has one output for each of --ids, but the ids are not in the "
                "corpus's order, so it is unclear which output is whose. Put the ids and the "
                "outputs in the corpus's order."
            )
        return chosen

    def _from_table(self, table: Table, choices: Choices) -> dict[str, Output]:
        id_key, source, output = self._columns(table)
        choices.made["columns"] = Columns(id=id_key, source=source, targets=[output])
        outputs: dict[str, Output] = {}
        for id_, row in self._paired(table, id_key, source):
            where = f"{self._path}, {row.place}"
            if id_ in outputs:
                raise InputError(f"{where}: the id {id_} has an output already. Keep one.")
            if id_ not in self._entries:
                known = short_list(list(self._entries), 3)
                raise InputError(f"{where}: the corpus has no id {id_}, but {known}.")
            if source and match_key(str(row.cells.get(source) or "")) != match_key(
                self._entries[id_].source
            ):
                raise InputError(
                    f"{where}: its source is not that of the corpus's entry {id_}. Give outputs "
                    "for this corpus, in its order."
                )
            value = row.cells.get(output, None if suffix_of(table.path).startswith(".json") else "")
            value = value[0] if isinstance(value, list) and len(value) == 1 else value
            error = row.cells.get("error")
            if str(error).strip().lower() in ("", "none", "null", "false", "0"):
                error = value is None and "no output"
            outputs[id_] = (
                {"error": error} if error else {"predicted": text_of(table, row, output, value)}
            )
        return outputs

    def _paired(
        self, table: Table, id_key: str | None, source: str | None
    ) -> list[tuple[str, Row]]:
        """Each row with its entry's id."""
        if (
            source
            and "target_language" in table.about
            and (found := self._by_source(table, source))
        ):
            return found
        ids = [str(id_of(table, row, id_key)) for row in table.rows] if id_key else []
        # A format's own ids mean nothing to a corpus that came as plain lines.
        is_numbered = list(self._entries) == list(map(str, range(len(ids))))
        if "language" in table.about and is_numbered and set(ids) != self._entries.keys():
            self.notes.append(
                f"{table.path.name}: its ids are not the corpus's, so its outputs were matched by "
                "their order."
            )
            ids = []
        return list(zip(ids or self._in_order(len(table.rows), "rows"), table.rows, strict=True))

    def _by_source(self, table: Table, source: str) -> list[tuple[str, Row]]:
        """A localisation file may have units that the corpus left out, and in any order."""
        rows, found = dict(enumerate(table.rows)), {}
        for field, key in ("id", tidy), ("context", tidy), (None, match_key):
            waiting: dict[tuple[str, str], deque[int]] = defaultdict(deque)
            for number, (_, cells) in rows.items():
                waiting[key(str(cells[source])), str(cells.get(field or "", ""))].append(number)
            for id_, entry in ((id_, e) for id_, e in self._entries.items() if id_ not in found):
                own = {**entry.extra, "id": id_}.get(field or "", "")
                if queue := waiting.get((key(entry.source), str(own))):
                    found[id_] = rows.pop(queue.popleft())
        if found and rows:
            self.notes.append(
                f"{table.path.name}: passed over {counted(len(rows), 'row')} whose source is not "
                f"in the corpus, from {next(iter(rows.values())).place}."
            )
        return list(found.items())

    def _columns(self, table: Table) -> tuple[str | None, str | None, str]:
        """The ids, the sources and the outputs. Only the last is needed."""
        names, id_key = table.columns, columns.id_column(table)
        if table.named:
            sources = {match_key(entry.source) for entry in self._entries.values()}
            others = [n for n in names if n not in (id_key, "error") and not named([n], ABOUT)]
            found = (
                others
                if "language" in table.about and others == ["text"]
                else named(others, OUTPUT)
            )
            like_sources = (n for n in others if n not in found and _all_among(table, n, sources))
            source = next(iter(named(others, SURE_SOURCE)), None) or next(like_sources, None)
            # What a localisation file calls a reference is its translation.
            barred = () if "target_language" in table.about else REFERENCE[:2]
            rest = [n for n in others if n != source and not named([n], barred)]
            if not found and len(rest) > 1:  # one of them may be the references, by another name
                known = {match_key(text) for e in self._entries.values() for text in e.references}
                rest = [name for name in rest if not _all_among(table, name, known)]
                table.notes.extend(
                    f"{table.path.name}: scored the column '{name}'." for name in rest
                )
            if len(found := found or rest) == 1:
                return id_key, source, found[0]
        elif len(names) == 1:
            return None, None, names[0]
        elif len(names) == 2:
            has_ids = all(
                str(row.cells.get(names[0])).strip() in self._entries for row in table.rows
            )
            return (names[0], None, names[1]) if has_ids else (None, names[0], names[1])
        raise InputError(
            f'{table.path}: which column has the outputs? Name it "predicted", and any ids "id".'
        )


def _all_among(table: Table, column: str, keys: set[str]) -> bool:
    return all(match_key(str(row.cells.get(column) or "")) in keys for row in table.rows[:50])
