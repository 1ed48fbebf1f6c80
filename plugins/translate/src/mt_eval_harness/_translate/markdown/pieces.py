"""The prose and the markup inside one block, with their places."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from mt_eval_harness._translate.markdown.blocks import WALL
from mt_eval_harness._translate.strings import tokens as strings


class Role(Enum):
    TEXT = auto()
    BREAK = auto()
    """A line end that is only a space to the reader."""
    WALL = auto()
    """No sentence runs across it."""
    WHOLE = auto()
    """It stays as it is, inside a sentence."""
    OPEN = auto()
    CLOSE = auto()


class Piece(NamedTuple):
    start: int
    end: int
    role: Role
    name: str = ""


TAG = re.compile(r"(</?(?:bold|italic|struck|link|image|code|sign|break)\d+/?>)")
"""What stands for a piece of markup in a passage."""
_FILE_NAME = re.compile(r"\S+\.[A-Za-z]{3,4}|\S*\w_\w\S*")  # as editors describe a pasted image
_PAIRS = {"strong": "bold", "em": "italic", "s": "struck", "link": "link"}
# Extensions that CommonMark would take for prose.
_WALL = re.compile(
    r"^(?:\[[ xX]\](?=\s)|\[![A-Za-z]+\]|: "
    r"|import .* from ['\"].*|\{[{%].{0,400}[}%]\}$)|\{(?:#|: )[^{}\n]{1,200}\}$",
    re.MULTILINE,
)
_WHOLE = re.compile(
    r"\[\^[^\[\]\s]+\]|\[\[[^\[\]\n]+\]\]|\{\{[^{}]*\}\}|\{%[^{}]*%\}"
    r"|\$\$[^$]+\$\$|\$(?=[^\s\d{])[^$\n`]+(?<=\S)\$(?![\w{])"
)
_INLINE_HTML = re.compile(
    r"</?(?:a|abbr|b|cite|code|em|i|kbd|mark|q|s|small|span|strong|su[bp]|u)\b"
)


def inline(text: str, env: dict[str, Any]) -> list[Piece]:
    """They cover the text. `env` holds the document's link references."""
    found: list[Piece] = []
    at, in_autolink = 0, False
    for token in _parser().inline.parse(text, _parser(), env, []):
        kind, _, side = token.type.rpartition("_")
        end = token.meta.get("end") or at + len(token.markup if kind in _PAIRS else token.content)
        if token.markup == "autolink" or in_autolink:
            in_autolink = side != "close"
            found += [] if in_autolink else [Piece(at, at := end, Role.WHOLE, "link")]
        elif kind in _PAIRS:
            end += token.type == "link_open"
            role = Role.OPEN if side == "open" else Role.CLOSE
            found.append(Piece(at, at := end, role, _PAIRS[kind]))
        elif end > at:
            found += _single(token, text, at, end, env)
            at = end
    found += [Piece(at, len(text), Role.TEXT)] * (at < len(text))
    return list(cut_at_walls(text, found))


def cut_at_walls(text: str, pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if piece.role is not Role.TEXT:
            yield piece
            continue
        for part in re.compile(f"({WALL}+)|[^{WALL}]+").finditer(text, piece.start, piece.end):
            yield Piece(
                *part.span(), Role.WALL if part[1] else Role.TEXT, "code" if part[1] else piece.name
            )


def _single(token: Token, text: str, start: int, end: int, env: dict[str, Any]) -> list[Piece]:
    own = text[start:end]
    if token.type == "image" and token.content and not _FILE_NAME.fullmatch(token.content):
        at = start + len("![")
        description = inline(token.content, env)
        return [
            Piece(start, at, Role.OPEN, "image"),
            *(piece._replace(start=at + piece.start, end=at + piece.end) for piece in description),
            Piece(at + len(token.content), end, Role.CLOSE, "image"),
        ]
    if token.type in ("softbreak", "hardbreak", "wall"):
        return [Piece(start, end, Role.BREAK if token.type == "softbreak" else Role.WALL, "break")]
    is_text = token.type == "text" or (
        token.type == "html_inline"
        and own[1] not in "!?"
        and "\n" not in own
        and not TAG.match(own)
    )
    if token.type == "text_special":  # an escape, which must not cut a bare URL in two
        is_text = (
            bool(re.search(r"://\S*$", text[max(0, start - 300) : start])) or own[1:].isalnum()
        )
    name = "sign" if token.type == "text_special" else "code"
    return [Piece(start, end, Role.TEXT if is_text else Role.WHOLE, name)]


def html(text: str) -> Iterator[Piece]:
    """The same for a block of HTML."""
    if re.match(r"(?i)\s*<(?:[!?]|(?:script|pre|style|textarea)\b)", text):
        return
    at = 0
    for token in [*strings.tokens(text), strings.Token(len(text), len(text), "", strings.Role.TAG)]:
        for match in re.finditer(r"[^\n]+|\n", text[at : token.start]):
            role = Role.BREAK if match[0] == "\n" else Role.TEXT
            yield Piece(at + match.start(), at + match.end(), role)
        is_wall = token.text.startswith("<") and not _INLINE_HTML.match(token.text)
        role = Role.WALL if is_wall else Role.WHOLE if "\n" in token.text else Role.TEXT
        yield Piece(token.start, at := token.end, role, "code")


@cache
def _parser() -> MarkdownIt:
    """markdown-it keeps no places inside a block, so each rule is made to note where it ended."""
    parser = MarkdownIt("commonmark").enable("strikethrough").disable("entity")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    ruler = parser.inline.ruler
    ruler.before("text", "extension", _extension)
    for name, rule in zip(ruler.get_active_rules(), list(ruler.getRules("")), strict=True):
        if name not in ("text", "emphasis", "strikethrough"):
            ruler.at(name, _noting_its_end(rule))
    return parser


def _noting_its_end(rule: Callable[[StateInline, bool], bool]) -> Any:
    def noting(state: StateInline, silent: bool) -> bool:
        count = len(state.tokens)
        matched = rule(state, silent)
        if matched and len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return noting


def _extension(state: StateInline, silent: bool) -> bool:
    for name, known in (("wall", _WALL), ("whole", _WHOLE)):
        if match := known.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(name, "", 0)
            state.pos = match.end()
            return True
    return False
