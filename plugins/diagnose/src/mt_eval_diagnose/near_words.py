"""Words that are nearly right: by their spelling, or by their affixes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

from mt_eval_diagnose.alignment import Alignment, Link
from mt_eval_diagnose.tokens import Token

_ALIKE = 0.55
_SHORTEST_STEM = 3
_HABIT = 5  # different words
_NEAR = "near"

Swap = tuple[str, str]


def link_near_words(alignments: Sequence[Alignment]) -> None:
    """What is neither a spelling nor an affix is left free, as another word."""
    for own in alignments:
        own.link_alike(_likeness, _NEAR)
    near = [(own, link) for own in alignments for link in own.links if link.code == _NEAR]
    habits = _habits({_words(own, link) for own, link in near})
    kind = cache(lambda given, wanted: _kind(given, wanted, habits))
    for own, link in near:
        link.code = kind(*_words(own, link))
        if link.code is None:
            own.unlink(link)


def _words(own: Alignment, link: Link) -> tuple[str, str]:
    return own.given[link.given or 0].word, own.wanted[link.wanted or 0].word


def _likeness(given: Token, wanted: Token) -> float:
    return (
        Indel.normalized_similarity(given.word, wanted.word, score_cutoff=_ALIKE)
        if given.word
        else 0
    )


def _swaps(given: str, wanted: str) -> list[tuple[Swap, bool]]:
    """The stretches that differ, each with whether it is inside the word."""
    same = Levenshtein.opcodes(given, wanted).as_matching_blocks()
    found, ours, theirs = [], 0, 0
    for block in same:
        if (swap := (given[ours : block.a], wanted[theirs : block.b])) != ("", ""):
            found.append((swap, bool(ours and block.size)))
        ours, theirs = block.a + block.size, block.b + block.size
    return found


def _habits(pairs: Iterable[tuple[str, str]]) -> set[Swap]:
    """Swaps of letters, such as k for c, that stand inside many words and are seldom undone."""
    inside = Counter(swap for pair in pairs for swap, is_inside in _swaps(*pair) if is_inside)
    return {
        swap
        for swap, times in inside.items()
        if times >= _HABIT * (1 + inside[swap[1], swap[0]]) and max(map(len, swap)) <= 2
    }


def _kind(given: str, wanted: str, habits: set[Swap]) -> str | None:
    swaps = _swaps(given, wanted)
    if all(swap in habits for swap, _ in swaps):
        return "spelling"
    shortest, longest = sorted(map(len, (given, wanted)))
    start, end = Prefix.similarity(given, wanted), Postfix.similarity(given, wanted)
    if Levenshtein.distance(given, wanted) <= 1 + (shortest > 7) and min(start, end) > 1:
        return "spelling"
    return "endings" if max(start, end) >= max(_SHORTEST_STEM, shortest / 2, longest / 3) else None
