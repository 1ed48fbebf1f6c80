"""The blocks of a document that hold text, and where each of their lines is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import Any

import attrs
from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from mt_eval_harness.errors import InputError

# Its first line must be a key, since a document may also start with a rule.
_FRONT_MATTER = re.compile(
    r"(?s)(---|\+\+\+)[ \t]*\r?\n(?=(?:\s*+#[^\n]*\n)*+\s*+(?:[^\n:=]++[:=]|\[\w|\1))"
    r".*?(?<=\n)(?:\1|\.\.\.)[ \t]*(?:\r?\n|$)"
)
_TEMPLATE_CODE = re.compile(
    r"(?ms)^\{(?:%-?|\{<) *highlight\b(?:(?!^\{[{%]).)*?^\{(?:%-? *end|\{< */ *)highlight[^\r\n]*"
)
WALL = "\ufdd0"
"""Stands for each sign of an extension's syntax. It is no character that a text may have."""
# A footnote, a box, a tab or a definition, whose indented body CommonMark would take for code.
_OPENER = re.compile(
    r"(?m)^([ \t>]*)(?:(\[\^[^\]\s]+\]:[ \t]*|: {3}[ \t]*)([^\r\n]*)()"
    r'|((?:!!!|\?\?\?\+?|===[!+]*) [^"\r\n]*"?)(?:([^\r\n]*)("[ \t]*))?)(?=\r?$)'
)
# Lines that a program reads: included files, labels, and the fences of boxes.
_DIRECTIVE = re.compile(
    r"(?m)^[ \t]*(?:-+8<-+[ \t]*\r?\n(?:[^\n]*\n){0,200}?[ \t]*-+8<-+|;*-+8<-+ .*|\{!.*!\}|<<< .*"
    r"|[!@](?:include|import|INCLUDE) .*|\([\w.:-]+\)=|///(?: [\w-]+)?(?= \||\r?$)(?: \|)?|\[TOC\]"
    r"|\.\. _[^:\n]+:)"
)
_FENCED_BOX = re.compile(
    r"(?m)^([ \t]*(`{3,})\{(?:note|tip|hint|warning|important|caution|attention|danger|error"
    r"|seealso|admonition|dropdown|tab-set|tab-item)\})((?:.*\n)(?:[ \t]*:[\w-]+:.*\n)*)"
    r"((?:.*\n){0,2000}?)([ \t]*\2)(?=[ \t\r]*$)"
)
_COLONS = re.compile(  # the fence of a box, with any title
    r"(?m)^([ \t>]*)(?:(:{3,} ?\{?[a-z-]+(?:\}? +|\[))([^\W\d][^\r\n\]]*)(\]?)(?=[ \t\r]*$)"
    r"|(:::[^\r\n]*))"
)
_DEEPEST = 100


@attrs.frozen
class Block:
    """`text` is without the marks of the lists and quotations around it."""

    text: str
    line: int
    is_html: bool
    is_cell: bool
    is_heading: bool
    _starts: list[int]
    """Of its lines in `text`."""
    _in_document: list[int]

    def place(self, at: int) -> int:
        """Where a place in `text` is in the document."""
        line = bisect_right(self._starts, at) - 1
        return self._in_document[line] + at - self._starts[line]

    def line_of(self, at: int) -> int:
        return self.line + bisect_right(self._starts, at)


def blocks(document: str, env: dict[str, Any], is_part: bool) -> Iterator[Block]:
    """Fills `env` with the link references."""
    text = _for_parsing(document)
    lines = [0, *(match.end() for match in re.finditer("\n", text))]
    tokens = _parser().parse(text, env)
    # A server gets a document in parts, so a link's definition may be in another one.
    bare = r"|(?<![\[\]\\])\[([^\W\d][^\[\]]+)\](?![(\[:])" * is_part
    for found in re.finditer(r"\]\[([^\[\]^][^\[\]]*)\]" + bare, text):
        label = found[found.lastindex or 0]
        known = env.setdefault("references", {})
        known.setdefault(normalizeReference(label), {"href": "", "title": ""})
    at = 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.level >= _DEEPEST - 1 and token.map:  # the parser passes over what is deeper
            raise InputError(
                f"Line {token.map[0] + 1} is nested in more lists or quotations than can be read. "
                "Indent it less."
            )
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
        is_heading = bool(before and before.type == "heading_open")
        yield Block("\n".join(own), token.map[0], is_html, is_cell, is_heading, starts[:-1], places)


def _for_parsing(document: str) -> str:
    """Of the same length, with what is not CommonMark blanked or made into its nearest kind."""

    def blanked(match: re.Match[str]) -> str:
        return re.sub(r"[^\r\n]", " ", match[0])

    def as_item(match: re.Match[str]) -> str:
        """A list's item has a body that is indented by four, too."""
        syntax, text, end = (
            own or "" for own in (match.group(2, 3, 4) if match[2] else match.group(5, 6, 7))
        )
        return f"{match[1]}-   {WALL * (len(syntax) - 4)}{text}{WALL * len(end)}"

    def unfenced(match: re.Match[str]) -> str:
        title, _, options = match[3].partition("\n")
        body = _FENCED_BOX.sub(unfenced, match[4])
        return f"{_walled(match[1])}{title}\n{_walled(options)}{body}{_walled(match[5])}"

    text = re.sub(r"\r(?!\n)", "\n", document).replace("\0", "\ufffd")  # as markdown-it does
    if front := _FRONT_MATTER.match(text):
        text = blanked(front) + text[front.end() :]
    text = _FENCED_BOX.sub(unfenced, _TEMPLATE_CODE.sub(blanked, text))
    text = _COLONS.sub(
        lambda m: m[1] + (_walled(m[5]) if m[5] else _walled(m[2]) + m[3] + _walled(m[4])), text
    )
    return _OPENER.sub(as_item, _DIRECTIVE.sub(lambda match: _walled(match[0]), text))


def _walled(text: str) -> str:
    """Its indentation stays, so that it remains in its list or its box."""
    return re.sub(r"\S[^\r\n]*", lambda line: WALL * len(line[0]), text)


def has_front_matter(document: str) -> bool:
    return bool(_FRONT_MATTER.match(document))


def is_paragraph(text: str) -> bool:
    return [token.type for token in _parser().parse(text)][::2] == [
        "paragraph_open",
        "paragraph_close",
    ]


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable("inline")
