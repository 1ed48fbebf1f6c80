"""Naming a file that is not plain text by what it holds, with the way to a file that is read."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    way_out: str | None = None
    """None for what the plugin `formats` reads."""


_TABLE = "Export its sentences as a table (CSV or xlsx)."
_UNPACK = "Unpack it first: only gzip is read as it is."
_LINES = "Save the bare sentences, one a line; or put the text in a table (CSV or xlsx)."
BINARY = Kind("a binary file", "Give text, or a table (CSV or xlsx).")
JSON = Kind("JSON", "To read it as a table, end its name in .json or .jsonl.")

_BY_START = {
    rb"PK\x03\x04": Kind(
        "a zip archive, or an office document", "Unpack it, or save it as xlsx, CSV or text."
    ),
    rb"\x1f\x8b": Kind("a gzipped file", "Unpack it first."),
    rb"\xfd7zXZ|BZh\d1AY|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": Kind("a compressed file", _UNPACK),
    rb"(?s).{257}ustar(?:\0|  \0)": Kind("a tar archive", "Unpack it first."),
    rb"%PDF-\d": Kind("a PDF file", "Copy its sentences into a table (CSV or xlsx)."),
    rb"\xd0\xcf\x11\xe0": Kind("an older or a locked office document", "Save it as xlsx or CSV."),
    rb"\xde\x12\x04\x95|\x95\x04\x12\xde": Kind(
        "a compiled gettext catalogue", "Give its PO file."
    ),
    rb"PAR1\x15": Kind("a Parquet file"),
    rb"ARROW1\0|\xff\xff\xff\xff": Kind("an Arrow file", "Export it as Parquet or CSV."),
    rb"SQLite format 3\0": Kind("an SQLite database", "Export a table as CSV, or a memory as TMX."),
    rb"\x89PNG|\xff\xd8\xff": Kind("a picture", BINARY.way_out),
    rb"(?s)RIFF.{4}WAVE|ID3[\x02-\x04]|OggS\0": Kind("a recording", "Give its transcript."),
}
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")

_XML = r"\A\s*(?:<[?!][^<>]*>\s*)*+"
_BY_CONTENT = {
    rf"{_XML}<ANNOTATION_DOCUMENT\b": Kind(
        "an ELAN file",
        "In ELAN, choose File > Export As > Tab-delimited Text, with a separate column for each "
        "tier. Then name the two tiers with --source-field and --target-field.",
    ),
    rf"{_XML}<(?:tmx|xliff)\b": Kind("a TMX (.tmx) or XLIFF (.xlf) file"),
    rf"{_XML}<dataset\b": Kind("a WMT XML file"),
    rf"(?i){_XML}<(?:srcset|refset|tstset|mteval)\b": Kind("a WMT SGML file"),
    rf"{_XML}<document\b[^<>]*>\s*<interlinear-text\b": Kind("a FLExText file"),
    rf"{_XML}<lift\b": Kind("a LIFT dictionary"),
    rf"{_XML}<languageproject\b": Kind(
        "a FieldWorks project", "Export its texts as FLExText, or its lexicon as LIFT."
    ),
    rf"(?i)\A\s*<!doctype html|{_XML}<html\b": Kind("an HTML page", _TABLE),
    r"(?s)\A\s*<(?:\?xml|([\w:-]++)[^<>]*>[ \t]*\n\s*<.*</\1>\s*\Z)": Kind("an XML file", _TABLE),
    r"\A\s*(?:\\.*\n\s*)*?\\lx[ \t]": Kind("a Toolbox dictionary"),
    r"\A\s*\\id [A-Z1-4]{3}\b": Kind(
        "a USFM book", "Export it with one verse a line, as in the eBible corpus."
    ),
    r"\A\s*(?:\\(?:_sh|id|ref|tx?)[ \t].*\n\s*){2}": Kind(
        "a Toolbox text", "Import it into FieldWorks and export FLExText, or make a table of it."
    ),
    r'msgid (?<![^\n]msgid )".*\n(?:".*\n)*+msgstr': Kind("a gettext catalogue"),
    r'\AFile type = "ooTextFile': Kind(
        "a Praat TextGrid", "Import it into ELAN, and export tab-delimited text from there."
    ),
    r"\A@(?:UTF8|Begin)\n": Kind("a CHAT transcript", _TABLE),
    r"\A(?:#.*\n)*?# (?:sent_id|text) = ": Kind("a CoNLL-U treebank", _TABLE),
    r"\AWEBVTT|\A\s*\d+\s*\n[\d:,.]+ *--> *[\d:,.]+": Kind("a file of subtitles", _LINES),
    r"H-(?<![^\n]H-)\d+\t.*\n[DP]-\d+\t": Kind(
        "a log of fairseq", "Take its outputs with: grep ^D- LOG | sort -V | cut -f3"
    ),
    r"\A\{\\rtf": Kind("an RTF document", "Save it as plain text."),
    r"\Aversion \S*git-lfs": Kind("a pointer of Git LFS", "Fetch the file with: git lfs pull"),
}
# Each with the share of the lines that must fit it.
_BY_LINE = (
    (r'\[?\s*\{\s*"\w+"\s*:.*\}\s*\]?,?|\[\s*".*"\s*\],?', 0.5, JSON),
    (r"\[?\{'\w+':.*\}\]?|\['.*'\]|b'.*'", 0.5, Kind("a printout of Python values", _LINES)),
    (r"(?i)(?:<[\w:-]++[^<>]*>)*<seg\b.*", 0.3, Kind("markup", _LINES)),
    (r"<([\w:-]++)[^<>]*>.*</\1>|<[/?!]?[\w:-]++[^<>]*>", 1, Kind("markup", _LINES)),
    (r".* \|\|\| .*", 1, Kind("a table with ||| between its cells", _LINES)),
)
_SAMPLE = 1000


def binary_kind(data: bytes) -> Kind | None:
    """For the kinds that say what they are in their first bytes."""
    return next((kind for start, kind in _BY_START.items() if re.match(start, data)), None)


def looks_binary(data: bytes) -> bool:
    """Of bytes that are not Unicode. UTF-16 with no mark has NULs too, but on one side of pairs."""
    start = data[:4096]
    if b"\0" in start:
        return min(start[::2].count(0), start[1::2].count(0)) > start.count(0) / 5
    return len(_CONTROL.findall(start)) > len(start) / 100


def text_kind(text: str) -> Kind | None:
    """For a text that has a structure as a whole."""
    if re.match(r'\s*(?:\{\s*"|\[\s*[\[{"])', text) and text.rstrip().endswith(("]", "}")):
        for sample in (text.lstrip().partition("\n")[0], text):
            try:
                json.loads(sample)
            except (ValueError, RecursionError):
                continue
            return JSON
    return next((kind for sign, kind in _BY_CONTENT.items() if re.search(sign, text)), None)


def lines_kind(lines: Sequence[str]) -> Kind | None:
    """For lines that each wrap their sentence in something else."""
    filled = [text for line in lines[:: len(lines) // _SAMPLE + 1] if (text := line.strip())]
    for sign, share, kind in _BY_LINE if len(filled) > 1 else ():
        if sum(bool(re.fullmatch(sign, line)) for line in filled) >= share * len(filled):
            return kind
    return None
