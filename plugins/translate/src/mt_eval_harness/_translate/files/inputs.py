"""What kind of file is to be translated. One with a structure is never taken for lines."""

from pathlib import Path

from mt_eval_harness import limits
from mt_eval_harness._plugins.registry import Component, kept_registry
from mt_eval_harness._tables import memory
from mt_eval_harness._tables.formats import only_one, reading_with
from mt_eval_harness._tables.kinds import structured_kind
from mt_eval_harness._tables.marked_text import still_marked
from mt_eval_harness._terms import Rows, terms_of
from mt_eval_harness._translate.strings.document import Document
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import (
    NotText,
    decode,
    read_start,
    split_lines,
    suffix_of,
    with_plain_line_ends,
)
from mt_eval_harness.sharing import stricter, strictest

_OF_THE_PLUGIN = (".json", ".arb", ".po", ".pot", ".md", ".markdown", ".srt", ".docx")
_NO_TEXT = (
    ".xlsx",
    ".xls",
    ".ods",
    ".doc",
    ".odt",
    ".pptx",
    ".odp",
    ".pdf",
    ".epub",
    ".mo",
    ".zip",
    ".gz",
)


def format_of(path: Path) -> Component | None:
    registry = kept_registry()
    takers = [f for f in registry.all("documents") if path.suffix.lower() in f.factory.suffixes]
    if not takers and path.suffix.lower() in _OF_THE_PLUGIN:
        missing = registry.needs("documents", f"Keeping the structure of {path}")
        raise InputError(f"{missing} For one sentence a line, give --lines.")
    return only_one(takers, path)


def terms_to_translate(file: Path | None, rows: Rows, given: Sharing | None) -> Sharing:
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
    with reading_with(format_, path):
        document: Document = format_.factory.read(path, encoding)
    limits.check_count(path, len(document.passages))
    for passage in document.passages:
        if len(passage.text) > limits.TEXT_LENGTH:
            raise InputError(
                f"{path}: the text at {passage.place.lower()} is over the limit of "
                f"{limits.TEXT_LENGTH:,} characters. Split it."
            )
    return document


def read_lines(data: bytes, path: Path, encoding: str | None, is_forced: bool) -> list[str]:
    """`is_forced` takes any text file."""
    suffixes = [suffix for f in kept_registry().all("documents") for suffix in f.factory.suffixes]
    own = f", or a file whose name ends in {', '.join(suffixes)}" if suffixes else ""
    try:
        text = with_plain_line_ends(decode(data, path, encoding))
    except NotText as fault:
        raise InputError(f"{fault} Give plain text{own}.") from None
    if not is_forced and (kind := structured_kind(path, text)):
        raise InputError(
            f"{path} is {kind.name}, whose structure would be lost. Give plain text{own}. If it "
            "does have one sentence a line, give --lines."
        )
    limits.check_count(path, text.count("\n"))
    return split_lines(text)


def check_same_kind(file: Path | None, format_: Component | None, out: Path) -> None:
    """A translation is of its input's kind, whatever it is called."""
    own = [*format_.factory.suffixes] if format_ else [".txt", ".md", suffix_of(file or Path())]
    others = [suffix for f in kept_registry().all("documents") for suffix in f.factory.suffixes]
    suffix = out.suffix.lower()
    is_another = suffix in (*others, *_NO_TEXT) or structured_kind(out, "")
    if suffix not in own and (is_another or (suffix == ".txt" and ".docx" in own)):
        raise InputError(
            f"{out} would not be what its name says: the translation is of the same kind as its "
            f"input. Give -o {out.stem}{own[0]}."
        )
