"""The one way in for corpora, training text, dictionaries and outputs."""

from pathlib import Path

import attrs

from mt_eval_harness import _limits
from mt_eval_harness._reading.delimited import read_delimited
from mt_eval_harness._reading.localisation import read_po, read_xml
from mt_eval_harness._reading.records import read_records
from mt_eval_harness._reading.table import Request, Table
from mt_eval_harness._reading.workbook import read_workbook
from mt_eval_harness.errors import InputError

_READERS = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_records),
    **dict.fromkeys([".tsv", ".tab", ".csv"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm"], read_workbook),
    **dict.fromkeys([".po", ".pot"], read_po),
    **dict.fromkeys([".tmx", ".xlf", ".xliff", ".sdlxliff", ".xml"], read_xml),
}
_UNREAD = (".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".pdf", ".zip", ".gz", ".xz", ".mo")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (*_READERS, *_UNREAD)


def read_table(path: Path, request: Request) -> Table:
    """A file of any other name is taken for delimited text."""
    if path.suffix.lower() in _UNREAD:
        raise InputError(
            f"{path}: this format is not read. Unpack it, or save it as xlsx, CSV or PO."
        )
    table = _READERS.get(path.suffix.lower(), read_delimited)(path, request)
    _limits.check_count(path, len(table.rows))
    if not table.rows:
        raise InputError(f"{path} holds no entries. Check that it is the right file.")
    marks = [name for name in table.columns if name.lower() == "sharing"]
    if any(row.cells.get(name) == "local-only" for name in marks for row in table.rows):
        return attrs.evolve(table, about={**table.about, "sharing": "local-only"})
    return table
