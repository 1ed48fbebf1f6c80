"""What kind of file is to be translated. One with a structure is never taken for lines."""

import re
from pathlib import Path

from mt_eval_harness import limits
from mt_eval_harness._base.decoding import NotText, decode, split_lines
from mt_eval_harness._base.kinds import text_kind
from mt_eval_harness._base.messages import describe
from mt_eval_harness._corpora import memory
from mt_eval_harness._corpora.terms import still_marked, terms_of
from mt_eval_harness._plugins.registry import Component, Registry
from mt_eval_harness._strings.document import Document
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_start, suffix_of
from mt_eval_harness.sharing import stricter, strictest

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
_BY_CONTENT = {
    r"(?m)^\\documentclass\b|^```": "a document with markup",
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


def terms_to_translate(file: Path | None, rows: memory.Rows, given: Sharing | None) -> Sharing:
    """`given` is the user's --sharing. With no `file`, the text is standard input's."""
    if file:
        own = terms_of(file, {}, rows, given).sharing
    else:
        own = "local-only" if still_marked(memory.recall((), rows)) else None
    return strictest([stricter(own, given)])


def read_document(format_: Component, path: Path, encoding: str | None) -> Document:
    if not (start := read_start(path, limits.DOCUMENT_BYTES + 1)).startswith(b"PK"):
        limits.check_size(path, len(start), limits.DOCUMENT_BYTES)
        limits.check_parts(path, max(map(start.count, b"\n\r")), "lines", limits.ENTRIES)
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
    try:
        text = decode(data, path, encoding)
    except NotText as fault:
        name = _by_suffix(path, _BINARY_BY_SUFFIX) or fault.kind.name
        raise InputError(
            f"{path} is {name}, and cannot be translated. Give plain text{own}."
        ) from None
    if not is_forced and (kind := _by_suffix(path, _BY_SUFFIX) or _by_content(text)):
        raise InputError(
            f"{path} is {kind}, whose structure would be lost. Give plain text{own}. If it does "
            "have one sentence a line, give --lines."
        )
    limits.check_count(path, text.count("\n"))
    return split_lines(text)


def _by_suffix(path: Path, kinds: dict[str, str]) -> str | None:
    return next((kind for kind, own in kinds.items() if suffix_of(path) in own.split()), None)


def _by_content(text: str) -> str | None:
    if kind := text_kind(text):
        return kind.name
    return next((kind for sign, kind in _BY_CONTENT.items() if re.search(sign, text)), None)
