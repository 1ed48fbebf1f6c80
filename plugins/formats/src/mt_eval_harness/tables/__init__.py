"""Reading any file of rows, and what a plugin needs to add a format."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import attrs

from mt_eval_harness._tables.table import Format, Grid, ReadOptions, Row, Table
from mt_eval_harness.config import RunConfig
from mt_eval_harness.files import expanded
from mt_eval_harness.limits import check_size, most_unpacked

__all__ = ["Format", "Grid", "Row", "Table", "read_table", "unzipped"]


def read_table(path: str | Path, expected: Sequence[str] = (), **settings: Any) -> Table:
    """The rows of a file in any installed format. Bad input raises InputError.

    A row that holds one of the `expected` names is the header, and a column of that name is spelt
    as it is there. `settings` are RunConfig's, such as `encoding`, `sheet` and `header`.
    """
    from mt_eval_harness._tables import formats, names

    options = ReadOptions(RunConfig(**settings), names.REFERENCE, is_corpus=True, expected=expected)
    table = formats.read_table(expanded(path), options)
    wanted = {name.lower(): name for name in expected if name not in table.columns}
    spelt = {name: wanted.pop(name.lower(), name) for name in table.columns}
    rows = [
        Row(place, {spelt.get(k, k): v for k, v in cells.items()}) for place, cells in table.rows
    ]
    return attrs.evolve(table, columns=list(spelt.values()), rows=rows)


def unzipped(path: Path, archive: ZipFile) -> Iterator[tuple[ZipInfo, bytes]]:
    """Each member. None is unpacked past the size that it states."""
    limit = most_unpacked(sum(member.compress_size for member in archive.infolist()))
    check_size(path, sum(member.file_size for member in archive.infolist()), limit, "unpacks to")
    for member in archive.infolist():
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others take no bound
            raise BadZipFile
        with archive.open(member) as stream:
            yield member, stream.read(member.file_size + 1)
