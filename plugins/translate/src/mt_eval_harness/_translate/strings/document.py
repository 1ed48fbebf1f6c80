"""What there is to translate: a passage, and the documents that `mt_eval_documents` reads."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

import attrs

from mt_eval_harness._translate.strings.plurals import Plurals


@attrs.frozen
class Passage:
    """One string of an app or a document.

    A document's own markup stands in `text` as tags, such as `<bold1>…</bold1>` or `<code2/>`.
    They come back whole and nested, as all tags do. Spaces at the ends are kept.
    """

    text: str
    place: str = attrs.field(default="", eq=False)
    """Where it stands, for a message: a key or a line."""
    kind: Literal["string", "message", "prose"] = "string"
    """A string is sent whole. A message is cut at its line breaks, and into sentences if it is
    long. Prose is always cut into sentences, and its line breaks may move."""
    may_be_icu: bool = True
    """Whether `{name}` may be read by ICU, for which an apostrophe before it is a quote."""
    plain: str | None = None
    """The text with less markup, to translate instead if the method cannot carry the markup."""
    is_icu: bool | None = None
    """Whether ICU surely reads it, as its whole file shows. With None, its own text decides."""


class Document(Protocol):
    """A file's text, with a way to write the file again around its translation."""

    @property
    def passages(self) -> Sequence[Passage]:
        """What there is to translate."""

    @property
    def notes(self) -> Sequence[str]:
        """What was skipped or changed, for the user. They are read after `content`."""

    def put(self, position: int, translation: str) -> None:
        """Use this for that passage. Raises ValueError, with the reason, if it cannot stand there.

        It is not called for a passage that failed.
        """

    def content(self) -> str | bytes:
        """The whole file. Core writes text as UTF-8, or as the input's byte-order mark says."""


class DocumentFormat(Protocol):
    @property
    def suffixes(self) -> Sequence[str]:
        """In lower case, with their dots."""

    def read(self, path: Path, encoding: str | None, /) -> Document:
        """Raises InputError, naming the line, if the file is malformed."""


@runtime_checkable
class Adapting(Protocol):
    """A document that depends on the language that it is translated into."""

    def into(self, locale: str, plurals: Plurals | None, /) -> None:
        """Called before any passage is translated. It may add passages."""


class Merging(Protocol):
    """What a format with `keeps_edits = True` reads."""

    @property
    def record(self) -> Any:
        """JSON data by which it will know what it wrote. It is read after `content`."""

    def keep_edits(self, earlier: Path, record: Any, /) -> Collection[int]:
        """The positions of the passages that need no translation. `record` may be None."""
