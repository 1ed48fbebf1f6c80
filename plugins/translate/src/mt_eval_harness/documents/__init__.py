"""Files that are translated with their structure kept."""

from mt_eval_harness._translate.strings.document import Document, DocumentFormat, Passage

__all__ = ["Document", "DocumentFormat", "Passage", "split_markdown"]


def split_markdown(text: str, *, keep_lines: bool = True) -> Document:
    """Without `keep_lines`, a wrapped paragraph becomes one line once it is translated."""
    from mt_eval_harness._translate.markdown.document import Markdown

    return Markdown(text, keep_lines)
