"""Files that are translated with their structure kept."""

from collections.abc import Sequence

from mt_eval_harness._translate.strings.document import Document, DocumentFormat, Passage
from mt_eval_harness._translate.strings.locales import short_code
from mt_eval_harness._translate.strings.plurals import Plurals

__all__ = [
    "Document",
    "DocumentFormat",
    "Passage",
    "Plurals",
    "icu_use",
    "short_code",
    "split_markdown",
]


def split_markdown(text: str, *, keep_lines: bool = True, page: str | None = None) -> Document:
    """Without `keep_lines`, a wrapped paragraph becomes one line once it is translated.

    For a text that is one block of a page, `page` is as much of that page as is known.
    """
    from mt_eval_harness._translate.markdown.document import Markdown

    return Markdown(text, keep_lines, page)


def icu_use(texts: Sequence[str]) -> bool | None:
    """Whether the strings of one file are messages of ICU's. None if they do not show it."""
    from mt_eval_harness._translate.strings import icu
    from mt_eval_harness._translate.strings.tokens import tokens

    found = [(text, tokens(text)) for text in texts]
    if any(icu.has_icu_choice(own) for _, own in found):
        return True
    if any(icu.shows_another_syntax(*own) for own in found):
        return False
    return any(icu.shows_icu(*own) for own in found) or None
