"""What kind of file is to be translated. One with a structure is never taken for lines."""

import codecs
import json
import re
from pathlib import Path

from mt_eval_harness import limits
from mt_eval_harness._base.decoding import decode, split_lines
from mt_eval_harness._base.messages import describe
from mt_eval_harness._plugins.registry import Component, Registry
from mt_eval_harness._strings.document import Document
from mt_eval_harness.errors import InputError

_OF_THE_PLUGIN = (".json", ".po", ".pot", ".md", ".markdown", ".srt", ".docx")
_BY_SUFFIX = {
    "a YAML file": ".yaml .yml",
    "an XML file": ".xml .xlf .xliff .sdlxliff .tmx .resx .plist .stringsdict .svg .eaf .flextext",
    "an HTML page": ".html .htm .xhtml .sgm",
    "a table": ".csv .tsv .tab",
    "a file of JSON lines": ".jsonl .ndjson",
    "a locale file": ".arb .json5 .jsonc .xcstrings .strings .properties .ftl .ini .toml",
    "a file of subtitles": ".vtt .ass .ssa .sbv",
    "a document with markup": ".mdx .rst .adoc .tex .rtf .ipynb .usfm .sfm",
    "a program": ".js .jsx .tsx .vue .php .py",
}
_BINARY_BY_SUFFIX = {
    "a workbook": ".xlsx .xlsm .xls .ods",
    "an office document": ".doc .docm .odt .odp .ppt .pptx .pages .epub",
    "a compiled gettext catalogue": ".mo",
}
_BINARY_BY_START = {
    b"PK\3\4": "a zip archive, or an office document",
    b"%PDF-": "a PDF file",
    b"\x1f\x8b": "a gzipped file",
    b"\xfd7zXZ": "a compressed file",
    b"BZh91AY": "a compressed file",
    b"\xd0\xcf\x11\xe0": "an older or a locked office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_BY_CONTENT = {
    r"(?i)\A\s*<(?:!doctype html|html\b)": "an HTML page",
    r"(?s)\A\s*<(?:\?xml|(\w+)[^<>]*>\s*\n\s*<.*</\1>\s*\Z)": "an XML file",
    r"\AWEBVTT|\A\s*\d+\s*\n[\d:,.]+ *--> *[\d:,.]+": "a file of subtitles",
    r'(?m)^msgid ".*\n(?:".*\n)*msgstr': "a gettext catalogue",
    r"\A\{\\rtf|(?m:^\\documentclass\b|^```)": "a document with markup",
    r"\A---\n\w+:": "a file with YAML",
}


def formats_for(path: Path, registry: Registry) -> list[Component]:
    return [f for f in registry.all("documents") if path.suffix.lower() in f.factory.suffixes]


def format_of(path: Path, registry: Registry) -> Component | None:
    takers = formats_for(path, registry)
    if len(takers) > 1:
        names = " and ".join(f"{format_.name} ({format_.distribution})" for format_ in takers)
        raise InputError(f"{path} is claimed by the formats {names}. Uninstall all but one.")
    if not takers and path.suffix.lower() in _OF_THE_PLUGIN:
        raise InputError(
            f"{path}: {path.suffix} files need a plugin, which keeps their structure. "
            f"{registry.how_to_get('documents')} For one sentence a line, give --lines."
        )
    return takers[0] if takers else None


def read_document(format_: Component, path: Path, encoding: str | None) -> Document:
    try:
        document: Document = format_.factory.read(path, encoding)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path}: the format {format_.name} could not read it: {describe(error)}. Check "
            "the file."
        ) from error
    limits.check_count(path, len(document.passages))
    for passage in document.passages:
        if len(passage.text) > limits.TEXT_LENGTH:
            raise InputError(
                f"{path}: the text at {passage.place.lower()} is over the limit of "
                f"{limits.TEXT_LENGTH:,} characters. Split it."
            )
    return document


def read_lines(
    data: bytes, path: Path, encoding: str | None, registry: Registry, is_forced: bool
) -> list[str]:
    """`is_forced` takes any text file."""
    suffixes = [suffix for f in registry.all("documents") for suffix in f.factory.suffixes]
    own = f", or a file whose name ends in {', '.join(suffixes)}" if suffixes else ""
    if kind := binary_kind(data, path, encoding):
        raise InputError(f"{path} is {kind}, and cannot be translated. Give plain text{own}.")
    text = decode(data, path, encoding)
    if not is_forced and (kind := _by_suffix(path, _BY_SUFFIX) or _by_content(text)):
        raise InputError(
            f"{path} is {kind}, whose structure would be lost. Give plain text{own}. If it does "
            "have one sentence a line, give --lines."
        )
    return split_lines(text)


def binary_kind(data: bytes, path: Path, encoding: str | None) -> str | None:
    known = next((kind for start, kind in _BINARY_BY_START.items() if data.startswith(start)), None)
    start = data[:4096]
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or encoding
    # UTF-16 with no mark has NULs too, but on one side of its pairs. `decode` advises on it.
    if not (known or is_wide) and b"\0" in start[::2] and b"\0" in start[1::2]:
        known = "a binary file"
    return known and (_by_suffix(path, _BINARY_BY_SUFFIX) or known)


def _by_suffix(path: Path, kinds: dict[str, str]) -> str | None:
    return next((kind for kind, own in kinds.items() if path.suffix.lower() in own.split()), None)


def _by_content(text: str) -> str | None:
    for kind, sample in (("JSON", text), ("a file of JSON lines", text.partition("\n")[0])):
        try:
            if re.match(r'\s*(?:\{\s*"|\[\s*[\[{"])', sample) and json.loads(sample):
                return kind
        except (ValueError, RecursionError):
            continue
    return next((kind for sign, kind in _BY_CONTENT.items() if re.search(sign, text)), None)
