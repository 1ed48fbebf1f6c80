"""Text with tabs, commas or semicolons between its cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from mt_eval_harness import limits
from mt_eval_harness._corpora.header import from_grid, is_header
from mt_eval_harness._corpora.table import Line, ReadOptions, Table
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text

DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";"}
_SAMPLE = 200
_STRAY = "{}, {}: one cell spans several rows. Look there for a stray quote."


def read_delimited(path: Path, options: ReadOptions) -> Table:
    text = read_text(path, options.config.encoding)
    limits.check_count(path, text.count("\n"))
    if told := re.match(r'"?sep=(.)"?\n', text):  # Excel's own way of saying it
        delimiter, text = told[1], text[told.end() - 1 :]
    else:
        delimiter = _delimiter(path, text, options)
    if delimiter == "\t":
        lines, notes = _tabbed(path, text)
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
    if delimiter != "\t" and not table.named and path.suffix.lower() != ".csv":
        table.notes.append(f"{path.name} has no tabs, so each line was split at its '{delimiter}'.")
    return table


def _delimiter(path: Path, text: str, options: ReadOptions) -> str:
    is_csv = path.suffix.lower() == ".csv"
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
            limits.check_length(path, f"line {start}", text)
        raise InputError(
            f'{path}, line {start}: a quote (") opens a cell and is not closed at its end. Put '
            'the whole cell in quotes, and double those inside it ("").'
        ) from None
    return lines


def _tabbed(path: Path, text: str) -> tuple[list[Line], list[str]]:
    """Quotes are text, unless they are used exactly as a spreadsheet uses them."""
    plain = [(f"line {n}", line.split("\t")) for n, line in enumerate(text.split("\n"), 1)]
    if '"' not in text:
        return plain, []
    try:
        unquoted = _quoted(path, text, "\t")
    except InputError:
        return plain, []
    raw = [cell.strip() for _, cells in plain for cell in cells if cell.strip()]
    if re.fullmatch(r'(?:(?:"(?:[^"]|"")*+"|\d*+)(?:[\t\n]|\Z))*+', text):  # all text is in quotes
        return unquoted, []
    cells = [cell for _, cells in unquoted for cell in cells]
    if any("\n" in cell or "\t" in cell for cell in cells):
        widths = {len(cells) for _, cells in plain if any(map(str.strip, cells))}
        if len(widths) == 1 and '""' not in text:
            return plain, []
        spanning = [
            place for place, cells in unquoted if any("\n" in c and "\t" in c for c in cells)
        ]
        return unquoted, [_STRAY.format(path.name, place) for place in spanning[:3]]
    opened = [cell for cell in raw if cell.startswith('"')]
    if not opened or any('"' in cell and not cell.startswith('"') for cell in raw):
        return plain, []
    if any('""' in cell[1:-1] for cell in opened):
        return unquoted, []
    if all(("," in cell) == cell.startswith('"') for cell in raw):
        return unquoted, [f"{path.name}: removed the quotes around cells with commas, as Excel's."]
    return plain, []
