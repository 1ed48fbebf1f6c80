"""From rows of cells to named columns: finding the sheet, and the header among titles."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import TypedDict

from mt_eval_harness import limits
from mt_eval_harness._tables.names import (
    ABOUT,
    ID,
    SOURCE,
    SURE_SOURCE,
    WIDELY_USED,
    given_languages,
    languages_of,
    named,
    plain_name,
    split_fields,
)
from mt_eval_harness._tables.table import Grid, Line, ReadOptions, Row, Table
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import short_list

_TITLE_ROWS = 10
_ERRORS = frozenset({"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})
_RULE = re.compile(r"[-=_]{3,}")


class Start(TypedDict):
    """Which of the rows that are not blank is the first of the table, counted from 0."""

    row: int
    is_header: bool


def from_grid(path: Path, lines: list[Line], options: ReadOptions, notes: list[str]) -> Table:
    lines = [line for line in lines if not _is_blank(line[1])]
    if not lines:
        return Table(path, [], [])
    limits.check_parts(path, max(len(cells) for _, cells in lines), "columns", limits.COLUMNS)
    found = options.choices.of("start", lambda: _find_start(path, lines, options, notes))
    start, is_named = found["row"], found["is_header"]
    if start:
        title = " ".join(filter(None, lines[0][1]))
        notes.append(
            f'{path.name}: took what is above {lines[start][0]} for a title ("{title:.40}").'
        )
    head = lines[start][1]
    body = lines[start + 1 :] if is_named else lines[start:]
    names = _names(head, body) if is_named else _numbers(body, options.has_remarks)
    if is_named and body and body[0][1] != head and is_header(body[0][1], options):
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
        if not is_named or cells != head:  # the header again, where files were joined
            rows.append(Row(place, {n: c for n, c in zip(names, cells, strict=False) if n}))
    return Table(path, list(filter(None, names)), rows, notes=notes, named=is_named)


def is_header(cells: list[str], options: ReadOptions) -> bool | None:
    """Whether these cells name columns; None if they may."""
    config, targets = options.config, options.targets
    names = [cell.strip() for cell in cells if cell.strip()]
    if any(len(name) > 60 or name[-1] in ".?!" for name in names if name.lower() != "no."):
        return False
    fields = *split_fields(config.source_field), *split_fields(config.target_field)
    given = {name.lower() for name in (*fields, *options.expected) if not name.isdigit()}
    given.add("primary_text")  # of CLDF
    has_locales = {config.source_locale, config.target_locale} <= set(names)
    if has_locales or any(name.lower() in given for name in names):
        return True
    roles = sum(bool(named(names, kind)) for kind in (ID, SOURCE, targets, ABOUT))
    tags = languages_of(names, config, is_loose=True)
    languages = {tag.language for tag in tags.values()}
    sure = languages & (WIDELY_USED | given_languages(config))
    if roles + (len(languages) if sure else 0) >= 2:
        return True
    if len(names) == 1:
        return plain_name(names[0]) in ("source", *targets[:5])
    in_full = [name for name in tags if len(name) > 3]
    has_language = any(tags[n].language in sure for n in tags if n in (*in_full, "en", "es", "fr"))
    has_role = named(names, (*ID, *SURE_SOURCE, *targets[:5]))
    if sum(bool(tag.subtags) for tag in tags.values()) > 1:
        return True
    return None if has_role or has_language or len(in_full) > 1 else False


def has_header(lines: list[Line], options: ReadOptions) -> bool:
    filled = [cells for _, cells in lines if not _is_blank(cells)]
    return any(is_header(cells, options) for cells in filled[:_TITLE_ROWS])


def _is_blank(cells: list[str]) -> bool:
    joined = "".join(cells).strip()
    return not joined or (
        joined[0] in "-=_" and all(_RULE.fullmatch(c.strip()) for c in cells if c.strip())
    )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_start(path: Path, lines: list[Line], options: ReadOptions, notes: list[str]) -> Start:
    is_wide = median(_filled(cells) for _, cells in lines[:100]) > 1
    top = [cells for _, cells in lines[:_TITLE_ROWS]]
    full = [n for n, cells in enumerate(top) if _filled(cells) > 1 or not is_wide] or [0]
    first, told = full[0], options.config.header
    if told is False and options.is_corpus:
        return Start(row=first, is_header=False)
    for position in full:
        is_plain = any(cell.strip().lower() in ("source", "id") for cell in top[position])
        may_be = position == first or position <= 4 or is_plain
        if not (may_be and is_header(top[position], options)):
            continue
        if position == first:
            return Start(row=position, is_header=True)
        if told is False:
            continue
        where = f"{lines[position][0]} ({_shown(top[position])})"
        below = [cells for _, cells in lines[position + 1 : position + 100]]
        are_labels = all(_looks_unlike(top[n][:1], below) for n in full if n < position)
        if (
            is_plain
            or _is_under_titles(top[:position], top[position], options)
            or (told and are_labels)
        ):
            return Start(row=position, is_header=True)
        if are_labels:
            raise InputError(
                f"{path}, {where}: this may be a header under titles, or an entry. "
                "Give --header or --no-header."
            )
        if told is None:
            notes.append(
                f"{path.name}, {where} was read as an entry, like the rows above it. If it is "
                "the header, delete those."
            )
    place, cells = lines[first]
    shown = _shown(cells)
    in_doubt = is_header(cells, options) is None
    if told is not None and (options.is_corpus or in_doubt):
        return Start(row=first, is_header=told)
    if in_doubt:
        raise InputError(
            f"{path}, {place}: this may be a header or an entry ({shown}). Give --header or "
            "--no-header, or name the columns source and reference."
        )
    if _looks_unlike(cells, [cells for _, cells in lines[first + 1 : first + 100]]):
        notes.append(
            f"{path.name}, {place} ({shown}) was read as an entry. For a header, give --header."
        )
    return Start(row=first, is_header=False)


def _is_under_titles(above: list[list[str]], header: list[str], options: ReadOptions) -> bool:
    """Without some sign of that, a row such as Input | Output may be an entry of a word list."""
    return (
        len({tag.language for tag in languages_of(header, options.config, True).values()}) > 1
        or _filled(above[0]) < _filled(header)
        or any(cells[0].strip().endswith(":") for cells in above)
    )


def _shown(cells: list[str]) -> str:
    return " | ".join(filter(None, map(str.strip, cells)))[:80]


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


def from_sheets(path: Path, sheets: Sequence[Grid], options: ReadOptions) -> Table:
    filled = [sheet for sheet in sheets if sheet.lines]
    if not filled:
        return Table(path, [], [])
    name = options.choices.of("sheet", lambda: _choose(path, filled, options).name)
    sheet = next(sheet for sheet in filled if sheet.name == name)
    notes = list(sheet.notes)
    if len(filled) > 1 and not options.config.sheet:
        notes.insert(0, f"{path.name}: read the sheet '{sheet.name}' alone; see --sheet.")
    return from_grid(path, sheet.lines, options, notes)


def _choose(path: Path, sheets: list[Grid], options: ReadOptions) -> Grid:
    wanted = options.config.sheet
    for sheet in sheets:
        if wanted and sheet.name.lower() == wanted.lower():
            return sheet
    if not (wanted and options.is_corpus):
        with_header = [sheet for sheet in sheets if has_header(sheet.lines, options)]
        tables = [s for s in sheets if sum(len(cells) > 1 for _, cells in s.lines) > 1]
        for candidates in (sheets, with_header, tables):
            if len(candidates) == 1:
                return candidates[0]
    names = short_list([sheet.name for sheet in sheets], 12)
    raise InputError(f"{path} has the sheets {names}. Name one with --sheet.")
