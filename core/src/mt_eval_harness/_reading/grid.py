"""From rows of cells to named columns: finding the header among titles and blank rows."""

import re
from collections import Counter
from pathlib import Path
from statistics import median

from mt_eval_harness._reading.table import Line, Request, Row, Table
from mt_eval_harness.errors import InputError

_TITLE_ROWS = 10
_ERRORS = frozenset({"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})
_RULE = re.compile(r"[-=_]{3,}")


def from_grid(path: Path, lines: list[Line], request: Request, notes: list[str]) -> Table:
    lines = [line for line in lines if not _is_blank(line[1])]
    if not lines:
        return Table(path, [], [])
    start, named = _find_start(path, lines, request, notes)
    if start:
        title = " ".join(filter(None, lines[0][1]))
        notes.append(
            f'{path.name}: took what is above {lines[start][0]} for a title ("{title:.40}").'
        )
    head, body = lines[start][1], lines[start + named :]
    names = _names(head, body) if named else _numbers(body, request.has_remarks)
    if named and body and body[0][1] != head and request.is_header(body[0][1]):
        notes.append(f"{path.name}, {body[0][0]}: left out as a second header.")
        body = body[1:]
    rows = []
    for place, cells in body:
        if not _ERRORS.isdisjoint(cells):  # a spreadsheet's error is no text
            cells = ["" if cell in _ERRORS else cell for cell in cells]
        if len(cells) > len(names) and any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"{path}, {place}: {len(cells)} cells, where the table has {len(names)} columns. "
                "Remove the extra separator, or put the text that holds it in quotes."
            )
        if not named or cells != head:  # the header again, where files were joined
            rows.append(Row(place, {n: c for n, c in zip(names, cells, strict=False) if n}))
    return Table(path, list(filter(None, names)), rows, notes=notes, named=named)


def has_header(lines: list[Line], request: Request) -> bool:
    filled = [cells for _, cells in lines if not _is_blank(cells)]
    return any(request.is_header(cells) for cells in filled[:_TITLE_ROWS])


def _is_blank(cells: list[str]) -> bool:
    joined = "".join(cells).strip()
    return not joined or (
        joined[0] in "-=_" and all(_RULE.fullmatch(c.strip()) for c in cells if c.strip())
    )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_start(
    path: Path, lines: list[Line], request: Request, notes: list[str]
) -> tuple[int, bool]:
    """Which row is the first of the table, and whether it is a header."""
    is_wide = median(_filled(cells) for _, cells in lines[:100]) > 1
    top = [cells for _, cells in lines[:_TITLE_ROWS]]
    first = next((n for n, cells in enumerate(top) if _filled(cells) > 1 or not is_wide), 0)
    told = request.config.header
    for position, cells in enumerate(top):
        # Further down, a row of language names is more likely an entry of a word list.
        is_plain = any(cell.strip().lower() in ("source", "id") for cell in cells)
        may_be = position == first or (
            (is_plain or position <= 4) and (_filled(cells) > 1 or not is_wide)
        )
        if (
            may_be
            and request.is_header(cells)
            and (told is not False or is_plain or not request.is_corpus)
        ):
            return position, True
    place, cells = lines[first]
    shown = " | ".join(filter(None, map(str.strip, cells)))[:80]
    in_doubt = request.is_header(cells) is None
    if told is not None and (request.is_corpus or in_doubt):
        return first, told
    if in_doubt:
        raise InputError(
            f"{path}, {place}: this may be a header or an entry ({shown}). Give --header or "
            "--no-header, or name the columns source and reference."
        )
    if _looks_unlike(cells, [cells for _, cells in lines[first + 1 : first + 100]]):
        notes.append(
            f"{path.name}, {place} ({shown}) was read as an entry. For a header, give --header."
        )
    return first, False


def _looks_unlike(first: list[str], others: list[list[str]]) -> bool:
    """A row of bare labels, above sentences."""
    labels = all(
        re.fullmatch(r"[\w'’()-]+( [\w'’()-]+){,2}", cell.strip()) for cell in first if cell.strip()
    )
    longer = max(len(cell.split()) for cell in first) + 2
    return (
        labels and bool(others) and median(max(len(c.split()) for c in r) for r in others) >= longer
    )


def _names(head: list[str], body: list[Line]) -> list[str]:
    """An unnamed column is left out. Columns of one name are numbered."""
    names: list[str] = []
    seen: Counter[str] = Counter()
    for name in (" ".join(cell.split()) for cell in head):
        seen[name.lower()] += 1
        names.append(f"{name} {seen[name.lower()]}" if name and seen[name.lower()] > 1 else name)
    while names and not names[-1] and len(set(map(len, (cells for _, cells in body)))) > 1:
        names.pop()
    return names


def _numbers(body: list[Line], has_remarks: bool) -> list[str]:
    """Numbered as in the file, less the columns that are empty throughout."""
    widths = Counter(len(cells) for _, cells in body if len(cells) > 1)
    width = max(widths, key=None if has_remarks else widths.__getitem__, default=1)
    return [
        str(n + 1) if any(len(cells) > n and cells[n].strip() for _, cells in body) else ""
        for n in range(width)
    ]
