"""Parts Markdown into prose and markup, since the pipelines were measured on plain text."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby

Piece = tuple[str, bool]
"""Some text, and whether it is to be translated."""

_PREFIX = re.compile(r"(?:\s|>|[-*+]\s|\d{1,9}[.)]\s|#{1,6}\s|\[[ xX]\]\s|\[\^[^\]\s]+\]:)*")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_DEFINITION = re.compile(r"\[[^\]]+\]:\s")
_MARKUP = re.compile(
    r"""
    \\[^\w\s] | \\$
    | (?<!`)(?P<code>`+)                               # only its opening; see `_markup`
    | (?P<comment><!--) | </?[A-Za-z][^<>]*> | &\#?\w+;  # HTML
    | \{\{[^{}]*\}\} | \{[^{}]*\} | ⟦[^⟦⟧]*⟧           # placeholders
    | \[\^[^\[\]\s]+\] | \]\((?:[^()]|\([^()]*\))*\) | \]\[[^\[\]]*\] | !?\[ | \]
    | https?://[^\s<>|]*[^\s<>|.,;:!?)*]
    | \*+ | ~~ | \| | (?<!\w)_+ | (?<!_)_+(?!\w)
    """,
    re.VERBOSE,
)


def pieces(document: str) -> list[Piece]:
    """Joined, they give the document, but for the line breaks inside its paragraphs."""
    return [
        piece
        for is_prose, parts in groupby(_blocks(document), key=lambda piece: piece[1])
        for piece in (_inline(" ".join(text for text, _ in parts)) if is_prose else parts)
        if piece[0]
    ]


def _blocks(document: str) -> list[Piece]:
    """Pieces of prose that follow each other are the lines of one paragraph."""
    found: list[Piece] = []
    closing, in_list, in_paragraph = "", False, False
    for line in document.splitlines(keepends=True):
        content = line.rstrip("\r\n")
        body = _PREFIX.sub("", content, count=1)
        prefix = content.removesuffix(body)
        is_open, in_paragraph = in_paragraph, False
        is_code = prefix.startswith(("    ", "\t")) and not (is_open or in_list)
        if closing:
            closing = "" if re.search(closing, content) else closing
        elif is_code:
            pass
        elif fence := _FENCE.match(body):
            closing = rf"^[\s>]*{fence[0]}+\s*$"
        elif body.startswith("<!--") and "-->" not in body:
            closing = "-->"
        elif any(map(str.isalpha, body)) and not _DEFINITION.match(body):
            is_alone = "#" in prefix or "|" in body or body.startswith("<")
            if is_open and not is_alone and not prefix.strip():
                found.pop()
                found[-1:] = [(found[-1][0].rstrip(), True), (body, True)]
            else:
                found += [(prefix, False), (body, True)]
                in_list = bool(re.search(r"[-*+\d]", prefix)) or (in_list and prefix.isspace())
            found.append((line[len(content) :], False))
            in_paragraph = not is_alone and not body.endswith(("  ", "\\"))
            continue
        found.append((line, False))
    return found


def _inline(text: str) -> Iterator[Piece]:
    start = 0
    for opening, end in _markup(text):
        yield from _prose(text[start:opening])
        yield text[opening:end], False
        start = end
    yield from _prose(text[start:])


def _markup(text: str) -> Iterator[tuple[int, int]]:
    """Where each piece of markup starts and ends, in linear time.

    A pattern would search to the end of the text for each comment or code that is never closed.
    """
    last_closing = text.rfind("-->")
    ticks: dict[str, deque[int]] = defaultdict(deque)
    for run in re.finditer("`+", text):
        ticks[run[0]].append(run.end())
    at = 0
    while found := _MARKUP.search(text, at):
        at = found.end()
        if found["comment"]:
            if last_closing < at:
                continue
            at = text.index("-->", at) + len("-->")
        elif found["code"]:
            ends = ticks[found["code"]]
            while ends and ends[0] <= at:
                ends.popleft()
            if not ends:
                continue
            at = ends[0]
        yield found.start(), at


def _prose(text: str) -> list[Piece]:
    if not any(map(str.isalpha, text)):
        return [(text, False)]
    before, words, after = text.partition(text.strip())
    return [(before, False), (words, True), (after, False)]
