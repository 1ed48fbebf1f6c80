"""The blocks of a document that hold text, and where each of their lines is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import Any

import attrs
from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

# Its first line must be a key, since a document may also start with a rule.
_FRONT_MATTER = re.compile(
    r"(?s)(---|\+\+\+)[ \t]*\r?\n(?=(?:\s*+#[^\n]*\n)*+\s*+(?:[^\n:=]++[:=]|\[\w|\1))"
    r".*?(?<=\n)(?:\1|\.\.\.)[ \t]*(?:\r?\n|$)"
)
_TEMPLATE_CODE = re.compile(
    r"(?ms)^\{(?:%-?|\{<) *highlight\b(?:(?!^\{[{%]).)*?^\{(?:%-? *end|\{< */ *)highlight[^\r\n]*"
)
# The further paragraphs of a footnote or an admonition, which CommonMark would take for code.
_INDENTED_PROSE = re.compile(
    r"(?m)^((?:\[\^[^\]\s]+\]:|!!! |\?\?\?\+? ).*\n)((?:(?: {4}.*|[ \t\r]*)(?:\n|\Z))++)"
)


@attrs.frozen
class Block:
    """`text` is without the marks of the lists and quotations around it."""

    text: str
    line: int
    is_html: bool
    is_cell: bool
    _starts: list[int]
    """Of its lines in `text`."""
    _in_document: list[int]

    def place(self, at: int) -> int:
        """Where a place in `text` is in the document."""
        line = bisect_right(self._starts, at) - 1
        return self._in_document[line] + at - self._starts[line]

    def line_of(self, at: int) -> int:
        return self.line + bisect_right(self._starts, at)


def blocks(document: str, env: dict[str, Any]) -> Iterator[Block]:
    """Fills `env` with the link references."""
    text = _for_parsing(document)
    lines = [0, *(match.end() for match in re.finditer("\n", text))]
    tokens = _parser().parse(text, env)
    # A server gets a document in parts, so a link's definition may be in another one.
    for label in re.findall(r"\]\[([^\[\]^][^\[\]]*)\]", text):
        known = env.setdefault("references", {})
        known.setdefault(normalizeReference(label), {"href": "", "title": ""})
    at = 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type not in ("inline", "html_block") or not token.map:
            continue
        is_cell = bool(before and before.type in ("td_open", "th_open"))
        content = token.content.replace("|", "\\|") if is_cell else token.content
        own = [line.lstrip(" \t") for line in content.rstrip("\n").split("\n")]
        starts, places, at = [0], [], max(at, lines[token.map[0]])
        for number, line in enumerate(own, token.map[0]):
            places.append(text.index(line, max(at, lines[number])))
            starts.append(starts[-1] + len(line) + 1)
            at = places[-1] + len(line)
        is_html = token.type == "html_block"
        yield Block("\n".join(own), token.map[0], is_html, is_cell, starts[:-1], places)


def _for_parsing(document: str) -> str:
    """Of the same length, with what is not CommonMark blanked or made into its nearest kind."""

    def blanked(match: re.Match[str]) -> str:
        return re.sub(r"[^\r\n]", " ", match[0])

    def quoted(match: re.Match[str]) -> str:
        has_code = "```" in match[2] or "~~~" in match[2]
        return match[0] if has_code else match[1] + re.sub(r"(?m)^ {4}", ">   ", match[2])

    text = re.sub(r"\r(?!\n)", "\n", document).replace("\0", "\ufffd")  # as markdown-it does
    if front := _FRONT_MATTER.match(text):
        text = blanked(front) + text[front.end() :]
    return _INDENTED_PROSE.sub(quoted, _TEMPLATE_CODE.sub(blanked, text))


def is_paragraph(text: str) -> bool:
    return [token.type for token in _parser().parse(text)][::2] == [
        "paragraph_open",
        "paragraph_close",
    ]


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")
