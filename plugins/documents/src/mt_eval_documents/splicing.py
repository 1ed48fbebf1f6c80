"""Changing some stretches of a text, and nothing else."""

from collections.abc import Mapping

Stretch = tuple[int, int]


def spliced(text: str, changes: Mapping[Stretch, str]) -> str:
    parts, done = [], 0
    for (start, end), new in sorted(changes.items()):
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))
