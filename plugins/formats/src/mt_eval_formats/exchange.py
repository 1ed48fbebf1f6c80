"""TMX and XLIFF, the XML in which translation tools exchange their work."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from mt_eval_formats import markup
from mt_eval_formats.tmx import read_tmx
from mt_eval_formats.xliff import read_xliff
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row, Table

_READERS = {"tmx": read_tmx, "xliff": read_xliff}
_COLUMNS = ["id", "source", "reference"]


class Exchange:
    """Translation memories (TMX), and XLIFF 1.2 and 2."""

    suffixes = (".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xml")

    def read(self, path: Path, config: RunConfig) -> Table:
        return self.table_of(path, markup.parse(path), config)

    def table_of(self, path: Path, root: Element, config: RunConfig) -> Table:
        notes: list[str] = []
        if root.tag not in _READERS:
            raise InputError(
                f"{path} is XML of a kind that is not read (<{root.tag}>). Export it as TMX or "
                "XLIFF, or as a table (CSV or xlsx)."
            )
        units, source, target = _READERS[root.tag](path, root, config, notes)
        return table_of_units(
            path, units, {"source_language": source, "target_language": target}, notes
        )


def table_of_units(
    path: Path, units: list[dict[str, Any]], about: dict[str, Any], notes: list[str]
) -> Table:
    # These formats do not promise ids for all units, nor different ones.
    has_ids = len({unit["id"] for unit in units} - {None, ""}) == len(units)
    columns = _COLUMNS if has_ids else _COLUMNS[1:]
    rows = [Row(f"unit {n}", {c: unit[c] for c in columns}) for n, unit in enumerate(units, 1)]
    return Table(path, columns, rows, about, notes)
