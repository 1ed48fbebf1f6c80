"""A string to translate, and how it is to be treated."""

from typing import Literal

import attrs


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
    """Whether `{name}` may be read by ICU, for which an apostrophe before it must be doubled."""
    plain: str | None = None
    """The text with less markup, to translate instead if the method cannot carry the markup."""
