"""Changing some stretches of a text, and nothing else."""

from collections.abc import Mapping

from mt_eval_harness.text import spliced

Stretch = tuple[int, int]


def changed(text: str, changes: Mapping[Stretch, str]) -> str:
    return spliced(text, sorted((*stretch, new) for stretch, new in changes.items()))


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))
