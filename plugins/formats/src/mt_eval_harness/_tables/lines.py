"""Files that stand for one side: sources, references or outputs, one a line."""

import re
from collections.abc import Sequence
from pathlib import Path

import attrs

from mt_eval_harness import limits
from mt_eval_harness._corpora.corpus import Corpus, Entry
from mt_eval_harness._tables import columns, formats
from mt_eval_harness._tables.cells import id_of, text_of, texts_of
from mt_eval_harness._tables.kinds import JSON, Kind, lines_kind, text_kind
from mt_eval_harness._tables.names import REFERENCE, SOURCE, named
from mt_eval_harness._tables.table import ReadOptions, Row, Table, check_length
from mt_eval_harness._terms import terms_of
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import NotText, read_text, split_lines, suffix_of, unpacked
from mt_eval_harness.sharing import stricter
from mt_eval_harness.text import counted

_TABLE = Kind("a table", "Save its sentences alone, one a line.")


def read_lines(path: Path, config: RunConfig) -> Table | None:
    """A table of one column, or None for a file with a structure, which `read_table` is for.

    The content decides, since many a suffix is also a language's code.
    """
    if formats.is_claimed(path):
        return None
    try:
        text = read_text(path, config.encoding)
    except NotText:
        if path.is_file():
            return None
        raise
    lines = split_lines(text)
    kind = text_kind(text) or lines_kind(lines) or (_TABLE if _are_rows(path, lines) else None)
    if kind is None:
        stray = len(re.findall(r"\S[ \t]*\r+[ \t]*\S", text)) if "\r" in text else 0
        note = f"{path.name}: read {counted(stray, 'stray CR')} as a space, and not as a line end."
        return formats.recognised(table_of_lines(path, lines, [note] if stray else []), config)
    may_be_read = kind is _TABLE or formats.is_table(path)
    if path.is_file() and may_be_read and (kind in (_TABLE, JSON) or not kind.way_out):
        return None
    raise formats.refusal(path, kind)


def joined(sides: Sequence["Side"], given: Sharing | None) -> Corpus:
    """A corpus from a file of sources, and files of their references."""
    path, size = sides[0].table.path, max(side.size for side in sides)
    for side in sides:
        if len(side.texts) < size:
            other = max(sides, key=lambda side: len(side.texts))
            first, second = (s for s in sides if s is side or s is other)
            raise InputError(
                f"{first.table.path} has {len(first.texts)} {first.unit} but {second.table.path} "
                f"has {len(second.texts)}. Parallel files need the same number of lines."
            )
    ids = next((side.ids for side in sides if side.ids), None)
    rows = zip(*(side.in_order_of(ids, path)[:size] for side in sides), strict=True)
    domains = [row.cells.get("domain") for row in sides[0].table.rows]
    tables = [side.table for side in sides]
    terms = [terms_of(t.path, t.about, t.texts(), given) for t in tables]
    return Corpus(
        id=unpacked(path).stem,
        entries=tuple(
            Entry(
                ids[n] if ids else n,
                row[0][0],
                tuple(text for own in row[1:] for text in own),
                {"domain": domains[n]} if domains[n] else {},
            )
            for n, row in enumerate(rows)
        ),
        source_locale=sides[0].language,
        target_locale=next((side.language for side in sides[1:] if side.language), None),
        license=next((item.license for item in terms if item.license), None),
        sharing=stricter(*(item.sharing for item in terms)),
        notes=tuple(dict.fromkeys(note for side in sides for note in side.table.notes)),
    )


def filled_length(lines: Sequence[str]) -> int:
    """How many lines there are, less the blank ones at the end."""
    return next((n for n in range(len(lines), 0, -1) if lines[n - 1].strip()), 0)


@attrs.frozen
class Side:
    table: Table
    texts: list[tuple[str, ...]]
    size: int
    """Without blank lines at the end. One that a format has left out, as None, still counts."""
    ids: list[int | str] | None = None
    language: str | None = None
    unit: str = "lines"

    @classmethod
    def of(cls, path: Path, is_source: bool, options: ReadOptions) -> "Side":
        table = read_lines(path, options.format_config(path))
        if options.choices.of("lines", lambda: table is not None):
            lines = split_lines(read_text(path, options.config.encoding)) if table is None else []
            return cls.of_lines(table or table_of_lines(path, lines, []))
        table = formats.read_table(path, options)
        names = options.choices.of("columns", lambda: _columns(table, is_source, options))
        id_ = columns.id_column(table)
        texts = [
            (text_of(table, row, names[0], row.cells.get(names[0])),)
            if is_source
            else texts_of(table, row, names)
            for row in table.rows
        ]
        ids = [id_of(table, row, id_) for row in table.rows] if id_ else None
        if ids and len(set(map(str, ids))) < len(ids):
            raise InputError(f"{path} gives one id to several segments. Give each its own.")
        about = table.about
        language = about.get("language") or about.get(
            f"{'source' if is_source else 'target'}_language"
        )
        return cls(table, texts, len(texts), ids, language and str(language), "segments")

    @classmethod
    def of_lines(cls, table: Table) -> "Side":
        lines = [row.cells["1"] for row in table.rows]
        return cls(table, [(line or "",) for line in lines], filled_length([*map(str, lines)]))

    def in_order_of(self, ids: list[int | str] | None, first: Path) -> list[tuple[str, ...]]:
        """Files with ids are matched by them."""
        if not (ids and self.ids):
            return self.texts
        by_id = dict(zip(map(str, self.ids), self.texts, strict=True))
        if missing := [id_ for id_ in ids if str(id_) not in by_id]:
            raise InputError(
                f"{self.table.path} has no segment {missing[0]}, which {first} has. Give files of "
                "one test set."
            )
        return [by_id[str(id_)] for id_ in ids]


def _columns(table: Table, is_source: bool, options: ReadOptions) -> list[str]:
    """Only a flag, or a format that knows the file's languages, says which column is meant."""
    flag = "--source-field" if is_source else "--target-field"
    field = options.config.source_field if is_source else options.config.target_field
    if found := columns.given(table, field, options, flag):
        return found
    if len(table.columns) == 1:
        return table.columns
    if table.about.keys() & {"language", "source_language"}:
        sure = SOURCE[0] if is_source else REFERENCE[0]
        if found := named(table.columns, [sure, "text"]):
            return found
    kind = "JSON" if suffix_of(table.path).endswith(("json", "jsonl")) else "a table"
    kind = kind if table.named else "a table, with tabs or commas in its lines"
    raise InputError(
        f"{table.path} is {kind}, and not one sentence a line. If it has both sides, give it to "
        f"--corpus (or to --train alone). Or else name its column with {flag}: "
        f"{', '.join(table.columns[:12])}."
    )


def _are_rows(path: Path, lines: Sequence[str]) -> bool:
    """Whether nearly every line has a tab, or a CSV file has a header, cells or quotes."""
    filled = [line for line in lines if line.strip()]
    if filled and suffix_of(path) == ".csv":
        has_cells = filled[1:] and any(all(mark in line for line in filled) for mark in ",;")
        is_quoted = any(re.fullmatch(r'"(?:[^"]|"")*+"', line) for line in filled)
        if has_cells or is_quoted or named(filled[:1], (*SOURCE, *REFERENCE)):
            return True
    tabbed = [line for line in filled if "\t" in line]  # an editor may trim an empty last cell
    return len(tabbed) >= 0.75 * len(filled) and any("\t" in line.strip() for line in tabbed)


def table_of_lines(path: Path, lines: list[str], notes: list[str]) -> Table:
    limits.check_count(path, len(lines))
    rows = [
        Row(place, {"1": check_length(path, place, line)})
        for place, line in ((f"line {n}", line) for n, line in enumerate(lines, 1))
    ]
    return Table(path, ["1"], rows, notes=notes, named=False)
