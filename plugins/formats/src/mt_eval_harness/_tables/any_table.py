"""Reading a table that is no corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._tables import formats, names
from mt_eval_harness._tables.table import ReadOptions, Row, Table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.files import expanded


def read_table(path: str | Path, expected: Sequence[str] = (), **settings: Any) -> Table:
    """The rows of a file in any installed format. Bad input raises InputError.

    A row that holds one of the `expected` names is the header, and a column of that name is spelt
    as it is there. `settings` are RunConfig's, such as `encoding`, `sheet` and `header`.
    """
    options = ReadOptions(RunConfig(**settings), names.REFERENCE, is_corpus=True, expected=expected)
    table = formats.read_table(expanded(path), options)
    wanted = {name.lower(): name for name in expected if name not in table.columns}
    spelt = {name: wanted.pop(name.lower(), name) for name in table.columns}
    rows = [
        Row(place, {spelt.get(k, k): v for k, v in cells.items()}) for place, cells in table.rows
    ]
    return attrs.evolve(table, columns=list(spelt.values()), rows=rows)
