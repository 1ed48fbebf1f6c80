"""Finding the translations in what a model wrote."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mt_eval_llm_openrouter.reasoning import CLOSES, OPENS, CutOff, without_reasoning

_DECODER = json.JSONDecoder(strict=False)  # models write raw line breaks inside strings
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_FENCE = re.compile(r"```(?:[\w-]*\n)?(.*?)\n?```", re.DOTALL)
_PREAMBLE = re.compile(
    r"((sure|certainly|of course|okay)\b|here(['’]s| is)\b|(\w+ ){,2}translation\b)[^\n:]{,80}:\s+",
    re.IGNORECASE,
)


def from_json(content: str, size: int) -> dict[int, str]:
    """The usable translations by position from 0, matched by id alone."""
    items = _items(content)
    texts: dict[str, set[str]] = {}
    for item in items:
        if isinstance(item, dict) and isinstance(item.get("text"), str):
            texts.setdefault(str(item.get("id")).strip(), set()).add(item["text"])
    if "0" in texts or str(size + 1) in texts:
        return {}  # numbered afresh, so any id may name its neighbour
    given = {position: texts.get(str(position + 1), set()) for position in range(size)}
    single = {position: found.pop() for position, found in given.items() if len(found) == 1}
    return {position: text for position, text in single.items() if _is_text(text)}


def from_plain(content: str, source: str) -> dict[int, str]:
    """Wrapping is removed only where the source has nothing like it."""
    text = after_reasoning(content, source)
    if (preamble := _PREAMBLE.match(text)) and not _PREAMBLE.match(source):
        extra_line = text.count("\n") > source.count("\n") and "\n" in preamble[0]
        text = text[preamble.end() :] if extra_line or ":" not in source else text
    if "```" in text and "```" not in source:
        if not (fenced := _FENCE.search(text)):
            raise CutOff
        text = fenced[1]
    return {0: text} if _is_text(text) else {}


def after_reasoning(content: str, source: str) -> str:
    is_its_text = CLOSES.search(source) or OPENS.search(source)
    # A source may speak of such a tag, and the model may still reason before it translates that.
    if is_its_text and (OPENS.match(source) or not OPENS.match(content)):
        return content.strip()
    return without_reasoning(content).strip()


def _items(content: str) -> list[Any]:
    # A reply that opens with its JSON may mention a thinking tag inside a translation.
    if not OPENS.match(content):
        for start, end, items in _lists(content):
            if not CLOSES.search(content[:start] + content[end:]) and CLOSES.search(content):
                return items
    answers = [items for _, _, items in _lists(without_reasoning(content))]
    # The prompt's own example may be echoed, before the answer or after it.
    real = [items for items in answers if items != [{"id": "1", "text": "..."}]] or answers[:1]
    return max(reversed(real), key=len, default=[])


def _lists(text: str) -> Iterator[tuple[int, int, list[Any]]]:
    """Each list of translations in the text, with where its JSON starts and ends."""
    at = 0
    for _ in range(200):  # bounds the work on a reply full of stray braces
        if not (opening := _OPENING.search(text, at)):
            return
        try:
            value, at = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            at = opening.start() + 1
            continue
        items = value.get("translations") if isinstance(value, dict) else value
        if isinstance(items, list) and any(isinstance(i, dict) and "text" in i for i in items):
            yield opening.start(), at, items


def _is_text(text: str) -> bool:
    return bool(text.strip()) and not re.search("[\ud800-\udfff]", text)
