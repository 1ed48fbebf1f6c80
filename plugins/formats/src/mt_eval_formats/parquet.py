"""Parquet, in which Hugging Face keeps datasets."""

import json
from pathlib import Path
from typing import Any

from mt_eval_harness import limits
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes
from mt_eval_harness.installation import install_command
from mt_eval_harness.tables import Row, Table

_BATCH = 50_000  # rows


class Parquet:
    """Parquet tables. Needs the extra `parquet`."""

    suffixes = ()

    def claims(self, path: Path, start: bytes) -> bool:
        return start.startswith(b"PAR1\x15")

    def read(self, path: Path, config: RunConfig) -> Table:
        try:
            import pyarrow
            from pyarrow.parquet import ParquetFile
        except ImportError:
            raise InputError(
                f"{path} is a Parquet file, which needs the extra `parquet`. Save it as CSV, or "
                f"run: {install_command(__package__, 'parquet')}"
            ) from None
        records: list[dict[str, Any]] = []
        try:
            content = pyarrow.BufferReader(read_bytes(path, unpack=True))
            about = ParquetFile(content).metadata
            groups = list(map(about.row_group, range(about.num_row_groups)))
            chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
            limits.check_count(path, about.num_rows)
            limits.check_parts(path, sum(chunk.num_values for chunk in chunks), "cells")
            limits.check_size(path, sum(g.total_byte_size for g in groups), what="unpacks to")
            # A column may repeat one long text without end, so it is measured while it is packed.
            texts = {c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY"}
            file, size = ParquetFile(content, read_dictionary=list(texts)), 0
            for batch in (
                batch
                for n in range(len(groups))
                for batch in file.iter_batches(_BATCH, row_groups=[n], use_threads=False)
            ):
                size += sum(map(_unpacked_size, batch.columns))
                limits.check_size(path, size, what="unpacks to")
                records += batch.to_pylist()
        except (pyarrow.ArrowException, OSError, ValueError):
            raise InputError(
                f"{path} is Parquet, but cut short or damaged. Get it again."
            ) from None
        rows = [Row(f"row {n}", _cells(record)) for n, record in enumerate(records, 1)]
        return Table(path, list(dict.fromkeys(name for row in rows for name in row.cells)), rows)


def _unpacked_size(column: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(column.type) and not types.is_primitive(column.type.value_type):
        lengths = compute.binary_length(column.dictionary).take(column.indices)
        return int(compute.sum(lengths).as_py() or 0)
    if types.is_struct(column.type):
        return sum(map(_unpacked_size, column.flatten()))
    return _unpacked_size(column.values) if types.is_nested(column.type) else int(column.nbytes)


def _cells(record: dict[str, Any]) -> dict[str, Any]:
    """As JSON would hold them, with the languages under `translation` as columns."""
    cells: dict[str, Any] = json.loads(json.dumps(record, default=_as_text))
    if isinstance(cells.get("translation"), dict):
        cells |= cells.pop("translation")
    return {name: value for name, value in cells.items() if not name.startswith("__index_level_")}


def _as_text(value: object) -> str | None:
    """A recording or a picture is left out."""
    try:
        return value.decode() if isinstance(value, bytes) else str(value)
    except UnicodeDecodeError:
        return None
