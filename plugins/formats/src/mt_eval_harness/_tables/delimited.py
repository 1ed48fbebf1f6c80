"""Text with tabs, commas or semicolons between its cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import mode

from mt_eval_harness import limits
from mt_eval_harness._tables.header import from_grid, is_header
from mt_eval_harness._tables.table import Line, ReadOptions, Table, check_length
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import suffix_of

DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";"}
_SAMPLE = 200
_TOO_LONG = re.compile(f"^.{{{20 * limits.TEXT_LENGTH}}}", re.MULTILINE)
_QUOTED = r'"(?:[^"]|"")*+"'
_WELL_FORMED = r'(?<![^\t\n])"((?:[^"\t]|"")*+)"(?![^\t\n])'
_STRAY = "{}, {}: one cell spans several rows. Look there for a stray quote."


def read_delimited(path: Path, text: str, options: ReadOptions) -> Table:
    if "\r" in text:  # a stray one breaks a line in a quoted cell, and is a space elsewhere
        text = re.sub(rf"(?<![^,;\t\n])({_QUOTED})(?![^,;\t\n])|\r", _without_cr, text)
    limits.check_count(path, text.count("\n"))
    if long := _TOO_LONG.search(text):
        check_length(path, f"line {text.count(chr(10), 0, long.start()) + 1}", long[0])
    if told := re.match(r'"?sep=(.)"?\n', text):  # Excel's own way of saying it
        delimiter, text = told[1], text[told.end() - 1 :]
    else:
        delimiter = options.choices.of("delimiter", lambda: _delimiter(path, text, options))
    limits.check_parts(path, text.count(delimiter), "cells")
    if delimiter == "\t":
        notes: list[str] = []
        quoting = options.choices.of("quoting", lambda: _quoting(path, text, notes))
        lines = _quoted(path, text, "\t") if quoting == "spreadsheet" else _split(text, quoting)
    else:
        lines = _quoted(path, text, delimiter)
        notes = [
            _STRAY.format(path.name, place)
            for place, cells in lines
            if any(
                "\n" in c
                and all(delimiter in part for part in c.split("\n")[:-1])
                and c.count("\n") > 1
                for c in cells
            )
        ]
    table = from_grid(path, lines, options, notes[:3])
    if delimiter != "\t" and options.choices.recorded is None:
        _check_spills(table, lines, text.split("\n"), delimiter)
    if delimiter != "\t" and not table.named and suffix_of(path) != ".csv":
        table.notes.append(f"{path.name} has no tabs, so each line was split at its '{delimiter}'.")
    return table


def _without_cr(found: re.Match[str]) -> str:
    return found[1].replace("\r", "\n") if found[1] else " "


def _check_spills(table: Table, lines: list[Line], written: list[str], delimiter: str) -> None:
    """A comma in unquoted text pushes a row's cells along, unseen if its last column is empty.

    Any two of three signs show it: more cells than the header has, text in a last column that most
    rows leave empty, and a comma as in prose (`Yes, sir`, `1,000`) where the header has none.
    """
    places = {row.place for row in table.rows}
    rows = [line for line in lines if line[0] in places]
    if not rows:
        return

    def is_spaced(place: str) -> bool:
        line = re.sub(f'{_QUOTED}|".*', "x", written[int(place.removeprefix("line ")) - 1])
        return bool(
            re.search(rf"(?<![.?!]){delimiter} +[^\s{delimiter}]| \d{{1,3}},\d{{3}}\b", line)
        )

    above = [line for line in lines[: lines.index(rows[0])] if any(line[1])]
    models = above[-1:] if table.named else rows
    width = mode(len(cells) for _, cells in models)
    spaced_style = all(is_spaced(place) for place, _ in models)
    fills = [width > 2 and any(map(str.strip, cells[width - 1 :])) for _, cells in rows]
    is_rare = sum(fills) <= len(rows) / 2
    for (place, cells), is_full in zip(rows, fills, strict=True):
        signs = (len(cells) > width) + (is_full and is_rare)
        if signs == 2 or (signs and not spaced_style and is_spaced(place)):
            raise InputError(
                f"{table.path}, {place}: a '{delimiter}' in a text seems to have pushed its end "
                f"into the next column ({' | '.join(cells):.80}). Put that text in quotes. If the "
                "row is right, take the space after the separator out."
            )


def _delimiter(path: Path, text: str, options: ReadOptions) -> str:
    is_csv = suffix_of(path) == ".csv"
    given = DELIMITERS.get(options.config.delimiter or "")
    if given and options.is_corpus and given in text:
        return given
    if "\t" in text and not is_csv:
        return "\t"
    fits = {}
    for delimiter in DELIMITERS.values():
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in islice(reader, _SAMPLE) if any(map(str.strip, row))]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths and any(len(row) > 1 and is_header(row, options) for row in rows[:10]):
            return delimiter
        fits[delimiter] = max(widths.values(), default=0) / max(1, len(rows))
    best = [delimiter for delimiter, fit in fits.items() if fit == max(fits.values())]
    if max(fits.values()) < (0.5 if is_csv else 0.9):
        return "," if is_csv else "\t"
    if len(best) == 1 or best[0] == "\t":
        return best[0]
    if given in best:
        return str(given)
    raise InputError(
        f"{path}: both commas and semicolons would make a table of this. "
        "Give --delimiter comma or --delimiter semicolon."
    )


def _quoted(path: Path, text: str, delimiter: str) -> list[Line]:
    lines: list[Line] = []
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            lines.append((f"line {start}", cells))
            start = reader.line_num + 1
    except csv.Error as error:
        if (tidied := re.sub(r'" +(?=[,;\t\n]|$)', '"', text)) != text and delimiter != "\t":
            return _quoted(path, tidied, delimiter)  # spaces after a closing quote
        if "limit" in str(error):
            check_length(path, f"line {start}", text)
        raise InputError(
            f'{path}, line {start}: a quote (") opens a cell and is not closed at its end. Put '
            'the whole cell in quotes, and double those inside it ("").'
        ) from None
    return lines


def _quoting(path: Path, text: str, notes: list[str]) -> str:
    """In a file with tabs, quotes are text, unless they are used as a spreadsheet uses them."""
    if _is_as_a_spreadsheet(path, text, notes):
        return "spreadsheet"
    if '""' not in text or not any('""' in inner for inner in re.findall(_WELL_FORMED, text)):
        return "none"
    notes.append(
        f"{path.name}: its quoting is mixed. Cells that are quoted as a spreadsheet quotes them "
        "were unquoted, and any other quote was read as text."
    )
    return "mixed"


def _is_as_a_spreadsheet(path: Path, text: str, notes: list[str]) -> bool:
    try:
        unquoted = _quoted(path, text, "\t") if '"' in text else []
    except InputError:
        return False
    if not unquoted or re.fullmatch(rf"(?:(?:{_QUOTED}|\d*+)(?:[\t\n]|\Z))*+", text):
        return bool(unquoted)  # all text is in quotes
    if any("\n" in cell or "\t" in cell for _, cells in unquoted for cell in cells):
        widths = {line.count("\t") for line in text.split("\n") if line.strip()}
        if len(widths) < 2 and '""' not in text:
            return False
        spanning = [p for p, cells in unquoted if any("\n" in c and "\t" in c for c in cells)]
        notes += [_STRAY.format(path.name, place) for place in spanning]
        return True
    raw = list(filter(None, map(str.strip, re.split("[\t\n]", text))))
    opened = [cell for cell in raw if cell.startswith('"')]
    if not opened or any('"' in cell and not cell.startswith('"') for cell in raw):
        return False
    if any('""' in cell[1:-1] for cell in opened):
        return True
    if is_excels := all(("," in cell) == cell.startswith('"') for cell in raw):
        notes.append(
            f"{path.name}: removed the quotes around cells with commas, since Excel adds those."
        )
    return is_excels


def _split(text: str, quoting: str) -> list[Line]:
    """At the tabs. Where the quoting is mixed, each well-formed cell is unquoted."""
    if quoting == "mixed":
        text = re.sub(
            _WELL_FORMED, lambda cell: cell[1].replace('""', '"').replace("\n", "\r"), text
        )
    lines, number = [], 1
    for line in text.split("\n"):
        lines.append((f"line {number}", line.replace("\r", "\n").split("\t")))
        number += 1 + line.count("\r")
    return lines
