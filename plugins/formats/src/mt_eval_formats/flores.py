"""FLORES+, which has a file of the same sentences for each language."""

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import short_list

_KEPT = ("id", "text", "domain")


class Flores:
    """FLORES+: the `text` of each record, in JSONL or Parquet."""

    suffixes = ()

    def recognise(self, table: Table, config: RunConfig) -> Table:
        if not {"iso_639_3", "text"} <= set(table.columns):
            return table
        for name in ("iso_639_3", "iso_15924", "glottocode", "split"):
            found = list(dict.fromkeys(str(row.cells.get(name)) for row in table.rows))
            if len(found) > 1:
                raise InputError(
                    f"{table.path} mixes records whose {name} is {short_list(found)}. Give "
                    "--source-file and --reference-file a file each, of one language and one split."
                )
        first = table.rows[0].cells
        language = "_".join(str(first[key]) for key in ("iso_639_3", "iso_15924") if first.get(key))
        columns = [name for name in _KEPT if name in table.columns]
        rows = [
            Row(place, {name: cells.get(name) for name in columns}) for place, cells in table.rows
        ]
        about = {**table.about, "language": language or None}
        return Table(table.path, columns, rows, about, table.notes)
