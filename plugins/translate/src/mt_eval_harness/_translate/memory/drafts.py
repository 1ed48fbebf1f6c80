"""A text's sentences with their drafts, as a speaker is given them."""

from collections.abc import Sequence

import attrs

from mt_eval_harness.config import Sharing


@attrs.frozen(kw_only=True)
class Draft:
    source: str
    text: str
    """Empty if the method failed."""
    is_done: bool = False
    """Whether it is from the memory."""
    styled: list[tuple[str, str]] = attrs.Factory(list)
    """The words of the source that are bold or the like, each with its words in the draft."""
    marks: dict[str, list[str]] = attrs.Factory(dict)
    """The doubtful words, by the kind of doubt."""


@attrs.frozen(kw_only=True)
class Drafts:
    name: str
    """Of the text's file."""
    sentences: Sequence[Draft]
    source_locale: str | None
    target_locale: str | None
    target_name: str | None
    sharing: Sharing
    known: Sequence[str]
    """Text in the target language, which shows its letters."""
