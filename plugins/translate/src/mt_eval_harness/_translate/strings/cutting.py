"""Cutting a passage into the sentences that a method gets, and putting it together again."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from mt_eval_harness._translate.strings import icu
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.sentences import lines, rewrapped, sentences
from mt_eval_harness._translate.strings.tokens import (
    FRAME,
    gaps,
    hidden_text,
    letters_outside,
    tag_pairs,
    tokens,
    woven,
)
from mt_eval_harness.text import UNSPACED_CLASS, pattern

_LONG = 200
"""A message of more characters is a paragraph."""
_DEEPEST_CUT = 10
_MOST_BRANCHES = 40
"""Each branch repeats the rest of its sentence, so more of them are translated alone."""


class Sentence(NamedTuple):
    text: str
    in_branch: bool = False
    """Whether it is from an ICU plural or select, where # is a placeholder."""


class Cut:
    """A passage's sentences. One walk finds them, and the same walk puts in their translations."""

    def __init__(self, passage: Passage, locale: str | None) -> None:
        self.passage, self._locale = passage, locale
        source, found = passage.text, tokens(passage.text)
        self.is_sound = icu.is_sound(found)
        self.hidden = hidden_text(found)
        is_shown = icu.has_icu_choice(found) or (
            passage.may_be_icu and icu.shows_icu(source, found)
        )
        self.is_icu = is_shown if passage.is_icu is None else passage.is_icu
        self.may_be_icu = (
            self.is_icu or is_shown or (passage.may_be_icu and icu.could_be_message(source, found))
        )
        self._text = icu.unescaped(source) if self.is_icu else source
        asked: dict[Sentence, str] = {}
        self._answer: Callable[[Sentence], str] = lambda s: asked.setdefault(s, s.text)
        if self.is_sound and not self.hidden:
            self._walk(self._text)
        self.sentences = list(asked)

    def joined(self, translations: Mapping[Sentence, str]) -> str:
        """Its apostrophes are not yet escaped."""
        self._answer = translations.__getitem__
        return self._walk(self._text)

    def _walk(self, text: str, in_branch: bool = False, depth: int = 0) -> str:
        before, body, after = _peeled(text)
        found = tokens(body, in_branch)
        if not letters_outside(body, found):
            is_plain = self.passage.kind == "string" and body and not (found or depth or in_branch)
            return before + self._answer(Sentence(body)) + after if is_plain else text
        kind, pieces = self.passage.kind, [body]
        if kind == "message" and depth < _DEEPEST_CUT:
            pieces = lines(body, found)
        is_long = kind == "prose" or (kind == "message" and len(body) > _LONG)
        if is_long and len(pieces) == 1 and depth < _DEEPEST_CUT:
            pieces = sentences(body, found, self._locale)
        if len(pieces) > 1:
            done = [self._walk(piece, in_branch, depth + 1) for piece in pieces]
            return before + _spaced(done, pieces) + after
        return before + self._sentence(body, in_branch, depth + 1) + after

    def _sentence(self, text: str, in_branch: bool, depth: int) -> str:
        found = tokens(text, in_branch)
        choices = icu.choices(text, found)
        if len(choices) == 1 and sum(token.role in FRAME for token in found) <= _MOST_BRANCHES:
            (choice,) = choices
            start, end = text[: choice.start], text[choice.end :]
            if "#" not in start + end:  # inside a branch, it would stand for this one's number
                whole = [self._walk(start + own + end, True, depth) for own in choice.branches]
                return _factored(choice, whole, bool(start), bool(end))
        rest = text
        for choice in reversed(choices):
            rest = rest[: choice.start] + rest[choice.end :]
        if letters_outside(rest, tokens(rest)):
            text = self._translated(text, in_branch)
        for choice in reversed(icu.choices(text, tokens(text, in_branch))):
            branches = [self._walk(branch, True, depth) for branch in choice.branches]
            text = text[: choice.start] + choice.with_branches(branches) + text[choice.end :]
        return text

    def _translated(self, text: str, in_branch: bool) -> str:
        if self.passage.kind == "string":
            return self._answer(Sentence(text, in_branch))
        found = tokens(text)
        line = woven([gap.replace("\n", " ") for gap in gaps(text, found)], found)
        translation = self._answer(Sentence(line, in_branch)).strip()
        if translation == line:
            return text
        if "\n" in line:  # inside a placeholder, which must stay as it is
            return translation
        return rewrapped(re.sub(r"[ \t]*[\r\n]\s*", " ", translation), text)


def _peeled(text: str) -> tuple[str, str, str]:
    """The spaces and the pairs of tags around a text, which no method need see."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    pairs = {first.start: (first, last) for first, last in tag_pairs(tokens(text))}
    while start in pairs and pairs[start][1].end == end:
        inner = text[pairs[start][0].end : pairs[start][1].start]
        start = pairs[start][0].end + len(inner) - len(inner.lstrip())
        end = start + len(inner.strip())
    return (text[:start], text[start:end], text[end:]) if start < end else (text, "", "")


def _spaced(done: Sequence[str], pieces: Sequence[str]) -> str:
    """Sentences from a script that has no spaces need them in one that has."""
    parts = [done[0]]
    for text, piece in zip(done[1:], pieces[1:], strict=True):
        touches = text != piece and not (parts[-1][-1:].isspace() or text[:1].isspace())
        needs_one = touches and not pattern(rf"[{UNSPACED_CLASS}]").search(text)
        parts.append(" " * needs_one + text)
    return "".join(parts)


def _factored(choice: icu.Choice, branches: Sequence[str], has_start: bool, has_end: bool) -> str:
    """Whole sentences as branches, less what they share on a side where the source had text."""
    starts, ends = zip(*map(_joints, branches), strict=True)
    most = _shared(branches) * has_start
    start = max(n for n in set.intersection(*starts) if n <= most)
    most = _shared([branch[start:][::-1] for branch in branches]) * has_end
    end = max(n for n in set.intersection(*ends) if n <= most)
    middles = [branch[start : len(branch) - end] for branch in branches]
    if not all(map(str.strip, middles)):
        return choice.with_branches(branches)
    first = branches[0]
    return first[:start] + choice.with_branches(middles) + first[len(first) - end :]


def _shared(texts: Sequence[str]) -> int:
    """How many characters they all start with."""
    return len(list(takewhile(lambda signs: len(set(signs)) == 1, zip(*texts, strict=False))))


def _joints(text: str) -> tuple[set[int], set[int]]:
    """How many characters may leave a branch at its start, and at its end.

    They are whole words, and hold no #, no further plural, and no half of a pair of tags.
    """
    found = tokens(text, in_branch=True)
    whole = [(token.start, token.end) for token in found]
    whole += [(first.start, last.end) for first, last in tag_pairs(found)]
    inside = {at for start, end in whole for at in range(start + 1, end)}
    fixed = [token for token in found if token.text == "#" or token.role in FRAME]
    low, high = (fixed[0].start, fixed[-1].end) if fixed else (len(text), 0)
    starts = {match.end() for match in re.finditer(r"\s", text)} - inside
    ends = {match.start() for match in re.finditer(r"\s|[.!?:]+$", text)} - inside
    at_start = {at for at in starts if at <= low}
    at_end = {len(text) - at for at in ends if at >= high}
    return at_start | {0}, at_end | {0}
