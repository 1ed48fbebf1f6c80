"""Reading any file of rows, and what a plugin needs to add a format."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from mt_eval_harness._tables.any_table import read_table
from mt_eval_harness._tables.table import Format, Grid, Row, Table
from mt_eval_harness.limits import check_size, most_unpacked

__all__ = ["Format", "Grid", "Row", "Table", "read_table", "unzipped"]


def unzipped(path: Path, archive: ZipFile) -> Iterator[tuple[ZipInfo, bytes]]:
    """Each member. None is unpacked past the size that it states."""
    limit = most_unpacked(sum(member.compress_size for member in archive.infolist()))
    check_size(path, sum(member.file_size for member in archive.infolist()), limit, "unpacks to")
    for member in archive.infolist():
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others take no bound
            raise BadZipFile
        with archive.open(member) as stream:
            yield member, stream.read(member.file_size + 1)
