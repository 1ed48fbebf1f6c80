"""Finding the translations in what a model wrote."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import Any

from rapidfuzz import fuzz

_DECODER = json.JSONDecoder(strict=False)  # models write raw line breaks inside strings
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_THINK_OPEN = re.compile(r"\s*<think(ing)?>")
_THINK_CLOSE = re.compile(r"</think(ing)?>")
_FENCE = re.compile(r"```[\w-]*\n(.*?)\n?```", re.DOTALL)
_PREAMBLE = re.compile(
    r"((sure|certainly|of course|okay)\W+)?"
    r"(here(['’]s| is) [^\n:]{,60})?translation[^\n:]{,40}:\s+",
    re.IGNORECASE,
)


class CutOff(Exception):
    """The model was still thinking when its reply ended."""


def from_json(content: str, size: int) -> dict[int, str]:
    """The usable translations by position from 0, matched by id alone."""
    items = _items(content)
    texts: dict[str, set[str]] = {}
    for item in items:
        if isinstance(item, dict) and isinstance(item.get("text"), str):
            texts.setdefault(str(item.get("id")).strip(), set()).add(item["text"])
    if "0" in texts and str(size) not in texts:
        return {}  # numbered from 0, so every id names its neighbour
    given = {position: texts.get(str(position + 1), set()) for position in range(size)}
    single = {position: found.pop() for position, found in given.items() if len(found) == 1}
    return {position: text for position, text in single.items() if _is_text(text)}


def from_plain(content: str, source: str) -> dict[int, str]:
    """Wrapping is removed only where the source has nothing like it."""
    text = (content if _THINK_CLOSE.search(source) else _after_thinking(content)).strip()
    if ":" not in source and (preamble := _PREAMBLE.match(text)):
        text = text[preamble.end() :]
    if "```" not in source and (fenced := _FENCE.search(text)):
        text = fenced[1]
    return {0: text} if _is_text(text) else {}


def misplaced(
    sources: Sequence[str], given: Mapping[int, str], later: Mapping[int, str]
) -> set[int]:
    """Positions in a reply with gaps whose text is not their own.

    A model that leaves an id out has often merged that segment into its neighbour, or skipped an
    earlier one and numbered the rest afresh. `later` holds what the gaps gave when asked again.
    """
    wrong: set[int] = set()
    for gap in set(range(len(sources))) - given.keys():
        before = max((position for position in given if position < gap), default=None)
        after = min((position for position in given if position > gap), default=None)
        for neighbour in (position for position in (before, after) if position is not None):
            if _holds(given[neighbour], sources[neighbour], later.get(gap), sources[gap]):
                wrong |= given.keys() if after is None else {neighbour}
            elif _is_long_enough_for_both(sources, given, neighbour, gap):
                wrong.add(neighbour)
    return wrong


def _holds(text: str, source: str, other_text: str | None, other_source: str) -> bool:
    """Whether `text` contains the other translation, more than its source contains the other's."""
    if other_text is None or len(text) < 0.8 * len(other_text):
        return False
    if text == other_text:
        return source != other_source
    apart = _letters_apart(text, other_text)
    return apart <= 0.15 * len(other_text) and 2 * apart < _letters_apart(source, other_source)


def _letters_apart(first: str, second: str) -> float:
    """About how many letters of the shorter text the longer one lacks."""
    return (1 - fuzz.partial_ratio(first, second) / 100) * min(len(first), len(second))


def _is_long_enough_for_both(
    sources: Sequence[str], given: Mapping[int, str], at: int, gap: int
) -> bool:
    ratios = [
        len(text) / len(sources[p]) for p, text in given.items() if abs(p - gap) > 1 and sources[p]
    ]
    if not ratios or len(given[at]) < 20:
        return False
    alone = median(ratios) * len(sources[at])
    both = alone + median(ratios) * len(sources[gap])
    return len(given[at]) > max(1.6 * alone, math.sqrt(alone * both))


def _items(content: str) -> list[Any]:
    # A reply that opens with its JSON may mention a thinking tag inside a translation.
    if not _THINK_OPEN.match(content):
        for start, end, items in _lists(content):
            if not _THINK_CLOSE.search(content[:start] + content[end:]) and _THINK_CLOSE.search(
                content
            ):
                return items
    answers = [items for _, _, items in _lists(_after_thinking(content))]
    return answers[-1] if answers else []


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


def _after_thinking(content: str) -> str:
    while closing := _THINK_CLOSE.search(content):
        content = content[closing.end() :]
        if not _THINK_OPEN.match(content):
            return content
    if re.match(r"[^{]*<think(ing)?>", content):
        raise CutOff
    return content


def _is_text(text: str) -> bool:
    return bool(text.strip()) and not re.search("[\ud800-\udfff]", text)
