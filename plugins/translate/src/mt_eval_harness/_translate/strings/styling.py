"""A sentence without its styles, and its translation in the document's own markup again."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.mismatch import mismatch
from mt_eval_harness._translate.strings.tokens import LETTER, Role, Token, tag_pairs, tokens
from mt_eval_harness.text import pattern, spliced, tidy, word_pattern

Styled = Sequence[tuple[str, str]]
"""Words of a source that were bold, a link or the like, each with its translation's words."""

_THING = r"<(?:object|code|link|image|sign|break)\d+/>"
"""A note, a picture or a piece of code, which must come back."""
_MARKER = r"⟦(\d+)⟧"
_EDGES = re.compile(
    r"(?s)((?:\s|<(?:object|image|break)\d+/>)*+)(.*?)((?:\s|<(?:object|image|break)\d+/>)*)"
)
_STYLES = r"(?:bold|italic|link|image)\d+|(?i:[biu]|em|strong|font\b[^<>]*)"
_KEPT = ("<link", "<image")


class Marked:
    """`plain` has no styles, and a marker such as ⟦1⟧ for each thing that stands inside it.

    Only prose has markup of a document's. In an app's string, every tag is the string's own.
    """

    def __init__(self, sentence: str, passage: Passage) -> None:
        self._is_prose = passage.kind == "prose"
        # With no `plain`, some of Word's styles hide or strike words, and so change the meaning.
        self._styles = rf"</?(?:{_STYLES}{'|style[0-9]+' * bool(passage.plain)})>"
        self._before, self._body, self._after = self._parts(sentence)
        self._things = re.findall(_THING, self._body) if self._is_prose else []
        self.plain = self.shown(sentence)
        self.has_styles = any(self._spans(self._body))

    def _parts(self, text: str) -> tuple[str, ...]:
        found = _EDGES.fullmatch(text) if self._is_prose else None
        return found.groups() if found else ("", text, "")

    def shown(self, text: str) -> str:
        """The sentence or a translation of it, as a person is to see it."""
        if not self._is_prose:
            return text

        def marker(thing: re.Match[str]) -> str:
            return f"⟦{self._things.index(thing[0]) + 1}⟧" if thing[0] in self._things else ""

        return tidy(re.sub(_THING, marker, re.sub(self._styles, "", text)))

    def _spans(self, text: str) -> Iterator[tuple[Token, Token, str]]:
        for first, last in tag_pairs(tokens(text) if self._is_prose else ()):
            if re.fullmatch(self._styles, first.text):
                yield first, last, self.shown(text[first.end : last.start])

    def styled_in(self, translation: str) -> Styled:
        """The words that each style is on, here and in that translation."""
        theirs = {first.text: inner for first, _, inner in self._spans(translation)}
        return [
            (s, theirs[tag.text]) for tag, _, s in self._spans(self._body) if theirs.get(tag.text)
        ]

    def without_styles(self) -> str:
        """But with its links."""
        pairs = (pair for *pair, _ in self._spans(self._body) if not pair[0].text.startswith(_KEPT))
        tags = sorted((tag.start, tag.end, "") for pair in pairs for tag in pair)
        return self._before + spliced(self._body, tags) + self._after

    def restyled(self, text: str, styled: Styled) -> tuple[str, list[str], list[str]]:
        """A plain translation with the markup; the tags that had no place; and notes.

        Not a letter of it changes. A link whose words are not known takes what words are free.
        """
        if not self._is_prose:
            return text, [], []
        text = self._with_things(text)
        dropped, notes, links = [], [], []
        for first, last, inner in sorted(self._spans(self._body), key=lambda s: s[0].start):
            wanted = [*(target for source, target in styled if source == inner), inner]
            if place := next(filter(None, (_place(text, own) for own in wanted if own)), None):
                text = _wrapped(text, place, first, last)
            elif first.text.startswith(_KEPT):
                links.append((first, last))
            else:
                dropped += [first.text, last.text]
                notes.append(f'"{inner}" lost its styling')
        for n, (first, last) in enumerate(links):
            text = _wrapped(text, _free_place(text, len(links) - n), first, last)
            notes.append("a link may be on other words than in the source")
        return self._before + text + self._after, dropped, notes

    def _with_things(self, text: str) -> str:
        """One that has no marker goes to the end."""
        left = dict(enumerate(self._things, 1))
        text = re.sub(_MARKER, lambda found: left.pop(int(found[1]), found[0]), text)
        return text + "".join(left.values())


def without_markers(text: str) -> str:
    return tidy(re.sub(_MARKER, "", text))


def damage(source: str, translation: str) -> str | None:
    """What is wrong with its placeholders. A marker that was left out can be put back."""
    if surplus := Counter(re.findall(_MARKER, translation)) - Counter(re.findall(_MARKER, source)):
        return f"too many: ⟦{min(surplus)}⟧"
    for text in reworded(source, translation):
        source = source.replace(text, "", 1)
    return mismatch(without_markers(source), without_markers(translation))


def reworded(source: str, translation: str) -> list[str]:
    """What only looked like a placeholder, as "$1" may, and is not in a person's translation."""
    doubtful = (token.text for token in tokens(source) if token.role is Role.DOUBTFUL)
    return list(
        (Counter(doubtful) - Counter(token.text for token in tokens(translation))).elements()
    )


def _wrapped(text: str, place: tuple[int, int], first: Token, last: Token) -> str:
    start, end = place
    return text[:start] + first.text + text[start:end] + last.text + text[end:]


def _place(text: str, wanted: str) -> tuple[int, int] | None:
    """Where those words stand, if that is clear."""
    hidden = re.sub(r"</?[A-Za-z][^<>]*>", lambda tag: "\0" * len(tag[0]), text)
    found = pattern(rf"(?i)(?<!{LETTER}){re.escape(wanted)}(?!{LETTER})").finditer(hidden)
    places = [match.span() for match in found]
    return places[0] if len(places) == 1 else None


def _free_place(text: str, shares: int) -> tuple[int, int]:
    """A share of the longest stretch that is in no pair of tags."""
    hidden = list(text)
    for first, last in tag_pairs(tokens(text)):
        hidden[first.start : last.end] = "\0" * (last.end - first.start)
    free = max(re.finditer("[^\0]*", "".join(hidden)), key=lambda own: len(own[0].strip()))
    spans = [own.span() for own in re.finditer(r"\S+", free[0])] or [(0, 0)]
    return free.start() + spans[0][0], free.start() + spans[(len(spans) - 1) // shares][1]


def carried_over(styled: Styled, draft: str, correction: str) -> Styled:
    """The styled words of a draft, as they stand in its correction."""
    found = ((source, _counterpart(target, draft, correction)) for source, target in styled)
    return [(source, target) for source, target in found if target]


def _counterpart(target: str, draft: str, correction: str) -> str:
    """The words themselves, or those that took exactly their place."""
    if _place(correction, target):
        return target
    place = _place(draft, target)
    old, new = (list(word_pattern().finditer(text)) for text in (draft, correction))
    own = [n for n, word in enumerate(old) if place and place[0] <= word.start() < place[1]]
    sides: Sequence[list[str]] = [[word[0].casefold() for word in side] for side in (old, new)]
    kept: list[int] = []
    for _, a, b, c, d in SequenceMatcher(None, sides[0], sides[1], False).get_opcodes():
        inside = [n for n in own if a <= n < b]
        if inside and len(inside) == b - a:
            kept += range(c, d)
        elif b - a == d - c:
            kept += [c + n - a for n in inside]
    return correction[new[kept[0]].start() : new[kept[-1]].end()] if kept else ""
