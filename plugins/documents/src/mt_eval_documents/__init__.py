"""Locale files and documents, for `mt-eval translate`. Each reader is imported on use."""

from pathlib import Path

from mt_eval_harness.documents import Document, DocumentFormat, split_markdown
from mt_eval_harness.files import read_text
from mt_eval_harness.hooks import hookimpl


class Json:
    """A JSON locale file. Only its texts change."""

    suffixes = (".json", ".arb")
    keeps_edits = True

    def read(self, path: Path, encoding: str | None) -> Document:
        from mt_eval_documents.locale_json import Locale

        return Locale(path, read_text(path, encoding, keep_line_ends=True))


class Po:
    """A gettext catalogue. Empty messages are filled in, and flagged fuzzy."""

    suffixes = (".po", ".pot")

    def read(self, path: Path, encoding: str | None) -> Document:
        from mt_eval_documents.po import Catalogue

        return Catalogue(path, encoding)


class Markdown:
    """Markdown, less its front matter, code and link targets."""

    suffixes = (".md", ".markdown")

    def read(self, path: Path, encoding: str | None) -> Document:
        return split_markdown(read_text(path, encoding, keep_line_ends=True))


class Srt:
    """Subtitles, one cue at a time."""

    suffixes = (".srt",)

    def read(self, path: Path, encoding: str | None) -> Document:
        from mt_eval_documents.srt import Subtitles

        return Subtitles(path, read_text(path, encoding, keep_line_ends=True))


class Word:
    """A Word document, with its tables, headers, footers and notes."""

    suffixes = (".docx",)

    def read(self, path: Path, encoding: str | None) -> Document:
        from mt_eval_documents.word import WordFile

        return WordFile(path)


@hookimpl
def mt_eval_documents() -> dict[str, DocumentFormat]:
    return {"json": Json(), "po": Po(), "markdown": Markdown(), "srt": Srt(), "docx": Word()}
