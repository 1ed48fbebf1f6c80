"""Tab-separated files."""

from collections.abc import Collection
from pathlib import Path

from mt_eval_harness._reading.table import Row, Table
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_lines
from mt_eval_harness.language import iso_language


def read_tsv_table(path: Path, known: Collection[str], header: bool | None) -> Table:
    """One row a line; a quote is text. `known` holds the lower-case names that mark a header."""
    lines = [(n, line.split("\t")) for n, line in enumerate(read_lines(path), 1) if line.strip()]
    if not lines:
        return Table(path, [])
    first = [cell.strip() for cell in lines[0][1]]
    if len(first) < 2:
        raise InputError(
            f"{path}, line {lines[0][0]}: expected a tab between source and reference."
        )
    if header is None:
        header = _is_header(path, first, known)
    if not header and len(first) > 2:
        raise InputError(
            f"{path} has {len(first)} columns and no header. Add a first line that names them: "
            "id, source, reference."
        )
    named = header and (len(first) > 2 or any(cell.lower() in known for cell in first))
    names = first if named else ["source", "reference"]
    if len(set(names)) < len(names):
        raise InputError(f"{path}, line {lines[0][0]}: two columns have one name. Rename one.")
    rows = []
    for number, cells in lines[header:]:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"{path}, line {number}: {len(cells)} columns where the first line has "
                f"{len(names)}. Remove the extra tab."
            )
        cells += [""] * (len(names) - len(cells))
        rows.append(Row(f"line {number}", dict(zip(names, cells, strict=False))))
    return Table(path, rows)


def _is_header(path: Path, cells: list[str], known: Collection[str]) -> bool:
    if any(cell.lower() in known for cell in cells):
        return True
    if any(iso_language(cell) for cell in cells):
        raise InputError(
            f"{path}: the first line ({' | '.join(cells)}) may be a header or an entry. "
            "Give --header or --no-header, or begin the file with the line source<TAB>reference."
        )
    return False
