"""What the hook `mt_eval_documents` offers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from mt_eval_harness._strings.passage import Passage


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
