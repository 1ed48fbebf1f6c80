"""Reading a file as releases 0.1.0 and 0.2.0 did, for their logs and boards.

Those hold a hash of what was read, but not how it was read. So these functions give each reading
that such a release may have made, and the caller keeps the one with that hash. Both releases chose
headers and columns by their cells, so every choice is tried. 0.1.0 also read some rows
otherwise, and what stands here for it must never change.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import attrs

from mt_eval_formats import markup
from mt_eval_formats.cldf import JUDGEMENT, Cldf
from mt_eval_formats.exchange import Exchange, table_of_units
from mt_eval_formats.inline import segment_text
from mt_eval_formats.languages import matching
from mt_eval_formats.lexicons import Lift, Toolbox
from mt_eval_formats.po import Po
from mt_eval_formats.po_syntax import charset, entries, with_signs
from mt_eval_formats.tmx import tag_of
from mt_eval_formats.xliff import state_of
from mt_eval_harness._tables.columns import Columns, id_column
from mt_eval_harness._tables.corpora import corpus_of
from mt_eval_harness._tables.delimited import read_delimited
from mt_eval_harness._tables.dictionary import Terms, senses, terms_in
from mt_eval_harness._tables.formats import read_table
from mt_eval_harness._tables.lines import Side, joined, table_of_lines
from mt_eval_harness._tables.names import REFERENCE, language_of, plain_name
from mt_eval_harness._tables.records import read_records
from mt_eval_harness._tables.table import Choices, ReadOptions
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_lines, read_start, read_text, split_lines, suffix_of
from mt_eval_harness.tables import Row, Table

EARLIER = "earlier"
"""The key of a `reading` that says which release's it is."""
_FIRST, _EITHER = "release 0.1.0", "an earlier release"
_MOST_COLUMNS = 12


def corpora(path: Path, options: ReadOptions) -> Iterator[Corpus]:
    for release, table in _tables(path, options):
        ids = [id_column(table), None] if table.named else [None, table.columns[0]]
        for source, targets in _sides(table):
            for id_ in dict.fromkeys(None if id_ in (source, *targets) else id_ for id_ in ids):
                chosen = Choices({"columns": Columns(id=id_, source=source, targets=targets)})
                with suppress(InputError):
                    corpus = corpus_of(table, attrs.evolve(options, choices=chosen))
                    yield attrs.evolve(corpus, reading={EARLIER: release})


def dictionaries(path: Path, options: ReadOptions) -> Iterator[Terms]:
    for release, table in _tables(path, options):
        splits = {release: senses, _FIRST: _whole} if release == _EITHER else {_FIRST: _whole}
        turns = [False, True] if table.about.get("either_way") else [False]
        for (source, targets), by, turn in product(_sides(table), splits, turns):
            chosen = Choices({"columns": Columns(id=None, source=source, targets=targets)})
            with suppress(InputError):
                found = terms_in(table, attrs.evolve(options, choices=chosen), turn, splits[by])
                yield attrs.evolve(found, reading={EARLIER: by})


def parallel(paths: Sequence[Path], options: ReadOptions) -> Iterator[Corpus]:
    """0.1.0 took any file for plain lines."""
    with suppress(InputError):
        tables = (
            table_of_lines(p, split_lines(_first_text(p, options.config.encoding)), [])
            for p in paths
        )
        corpus = joined(list(map(Side.of_lines, tables)), options.given_terms)
        yield attrs.evolve(corpus, reading={EARLIER: _FIRST})


def _whole(cell: str) -> list[str]:
    return [cell]


def _sides(table: Table) -> Iterator[tuple[str, list[str]]]:
    """Each column as the source; and each other, or all of one name or language, as targets."""
    names = table.columns[:_MOST_COLUMNS]
    groups = defaultdict(list)
    for name in table.columns:
        groups[plain_name(name)].append(name)
        if tag := language_of(name, None):
            groups[f"in {tag.language}"].append(name)
    sides = [*([name] for name in names), *(own for own in groups.values() if own[1:]), []]
    return ((source, own) for source in names for own in sides if source not in own)


def _tables(path: Path, options: ReadOptions) -> Iterator[tuple[str, Table]]:
    seen: list[list[Row]] = []
    ways: Sequence[tuple[str, dict[str, str]]]
    ways = (_EITHER, {}), (_FIRST, {}), (_FIRST, {"quoting": "none"})
    for header, (release, recorded) in product([options.config.header, True, False], ways):
        config = attrs.evolve(options.config, header=header)
        own = attrs.evolve(options, config=config, choices=Choices(recorded))
        with suppress(InputError):
            table = read_table(path, own) if release == _EITHER else _first_table(path, own)
            if table.rows and table.rows not in seen:
                seen.append(table.rows)
                yield release, table
    with suppress(InputError):
        if before := _second_table(path, options.config):
            yield _EITHER, before


def _second_table(path: Path, config: RunConfig) -> Table | None:
    """The file is changed so that today's readers give what those of 0.2.0 did."""
    start = read_start(path, 65_536)
    if Toolbox().claims(path, start):  # a reversal was read as a gloss
        lines = [
            re.sub(r"^\\r(?=[enr]\b|_)", r"\\g", line) for line in read_lines(path, config.encoding)
        ]
        return Toolbox().table_of(path, lines, config)
    if Lift().claims(path, start):
        root = markup.parse(path)
        for sense in list(root.iter()):
            for form in sense.findall("reversal/form"):
                sense.append(gloss := form.makeelement("gloss", form.attrib))
                gloss.extend(form)
                form.tag = "read"
        return Lift().table_of(path, root, config)
    if suffix_of(path) in Exchange.suffixes:
        return Exchange().table_of(path, _with_codes_as_text(markup.parse(path)), config)
    if JUDGEMENT.encode() in start.lower().partition(b"\n")[0]:  # starred examples were kept
        text = re.sub(JUDGEMENT, "unused", read_text(path, config.encoding), count=1, flags=re.I)
        options = ReadOptions(config, REFERENCE, is_corpus=True)
        return Cldf().recognise(read_delimited(path, text, options), config)
    return None


def _with_codes_as_text(root: Element) -> Element:
    for unit in (own for own in root.iter() if own.tag in ("tu", "trans-unit", "unit")):
        unit.attrib.pop("restype", None)
        data = {own.get("id"): own.text for own in unit.findall("originalData/data")}
        for code in (own for own in unit.iter() if own.tag in ("x", "ph")):
            text = _first_segment(code) or data.get(code.get("dataRef"))
            if text and segment_text(code, {k or "": v or "" for k, v in data.items()}).strip():
                code.tag, code.text, code[:] = "text", text, []
    return root


def _first_text(path: Path, encoding: str | None) -> str:
    return read_text(path, encoding).replace("\r", "\n")


def _first_table(path: Path, options: ReadOptions) -> Table:
    if (suffix := suffix_of(path)) in Po.suffixes:
        return _first_po(path, options.config)
    if suffix in Exchange.suffixes:
        root = markup.parse(path)
        return table_of_units(path, list(_first_units(root, options.config)), {}, [])
    read = read_records if suffix in (".json", ".jsonl", ".ndjson") else read_delimited
    return read(path, _first_text(path, options.config.encoding), options)


def _first_po(path: Path, config: RunConfig) -> Table:
    """With the translators' credits, and with the escapes of bytes as they are written."""
    rows = []
    for entry in entries(path, _first_text(path, config.encoding or charset(path))):
        sources = [entry.fields[key] for key in ("msgid", "msgid_plural") if key in entry.fields]
        if sources[0] and "fuzzy" not in entry.flags and len(sources) == len(entry.forms):
            for texts in zip(sources, entry.forms, strict=True):
                cells = zip(
                    ("source", "reference", "context"),
                    (*texts, entry.fields.get("msgctxt", "")),
                    strict=True,
                )
                rows.append(Row("", {name: with_signs(text) for name, text in cells}))
    return Table(path, ["source", "reference"], rows)


def _first_units(root: Element, config: RunConfig) -> Iterator[dict[str, Any]]:
    """TMX with no tag standing in for another, and XLIFF with its unfinished targets."""
    tags = list(dict.fromkeys(map(tag_of, root.iter("tuv"))))
    declared = next((header.get("srclang") for header in root.iter("header")), None)
    first = next(iter(tags), None)
    sources = matching(tags, config.source_locale or (declared != "*all*" and declared) or first)
    others = [tag for tag in tags if tag not in sources]
    targets = matching(others, config.target_locale or next(iter(others), None))
    for unit in root.iter("tu"):
        texts = [(tag_of(own), _first_segment(own.find("seg"))) for own in unit.findall("tuv")]
        yield {
            "id": unit.get("tuid"),
            "source": next((text for tag, text in texts if tag in sources), ""),
            "reference": [text for tag, text in texts if tag in targets],
        }
    for unit in (own for own in root.iter() if own.tag in ("trans-unit", "unit")):
        for part in unit.findall("segment") or [unit]:
            source, target = (_first_segment(part.find(tag)) for tag in ("source", "target"))
            is_unstarted = state_of(part) in ("new", "needs-translation", "initial")
            if not (is_unstarted and source == target) and unit.get("translate") != "no":
                yield {"id": unit.get("id"), "source": source, "reference": target}


def _first_segment(element: Element | None) -> str:
    """With each inline code's own text."""
    if element is None:
        return ""
    inner = "".join(_first_segment(child) + (child.tail or "") for child in element)
    stated = element.get("equiv-text") or element.get("equiv") or element.get("disp") or ""
    return (element.text or "") + inner or stated
