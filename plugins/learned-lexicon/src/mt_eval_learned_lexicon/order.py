"""Put a clause's translated phrases in the order of the target language."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from mt_eval_learned_lexicon.align import Links, Side
from mt_eval_learned_lexicon.arrays import Floats, Ints
from mt_eval_learned_lexicon.decode import Choice
from mt_eval_learned_lexicon.neighbours import Neighbours
from mt_eval_learned_lexicon.phrases import SURE

REACH = 4  # longer jumps count as one kind
DOUBT = 8.0  # a word seen this often is half trusted to have jumps of its own
TRUST = 0.6  # the words at a jump's two ends say much the same, so each counts for less
INERTIA = 0.2  # what a new order must gain, in word pairs
ENDING = 3
LONGEST_BLOCK = 6


class Order:
    """How likely the translation of one source word is to follow that of another.

    A jump is the distance between the two in the source, among the words that have a translation.
    """

    def __init__(self, source: Side, target: Side, links: Links, neighbours: Neighbours) -> None:
        self._neighbours = neighbours
        sure = np.flatnonzero(links.mutual > SURE)
        sure = sure[np.argsort(links.mutual[sure], kind="stable")]
        origin = np.full(len(target.tokens), -1)
        origin[links.target[sure]] = links.source[sure]  # the surest link is written last
        t = np.flatnonzero(origin >= 0)
        s = origin[t]
        jumps = np.diff(np.unique(s, return_inverse=True)[1])
        kept = np.flatnonzero((np.diff(target.sentence[t]) == 0) & (jumps != 0))
        kinds = np.clip(jumps[kept], -REACH, REACH) + REACH
        counts = np.bincount(kinds, minlength=2 * REACH + 1) + 0.1
        self._usual = counts / counts.sum()
        self._leaving, self._arriving = (
            [
                _Habits(source, s[end], kinds, self._usual, str),
                _Habits(source, s[end], kinds, self._usual, lambda key: key[-ENDING:]),
                _Habits(target, t[end], kinds, self._usual, str),
            ]
            for end in (kept, kept + 1)
        )

    def arranged(self, clause: Sequence[Choice], keys: Sequence[str]) -> list[Choice]:
        """Neighbouring blocks change places for as long as that makes likelier word pairs."""
        if len(clause) < 2:
            return list(clause)
        follows = self._follows(clause, keys)
        order = list(range(len(clause) + 2))  # with the clause's two edges, which stay
        while swap := _best_swap(order, follows):
            start, middle, end = swap
            order[start:end] = order[middle:end] + order[start:middle]
        return [clause[n - 1] for n in order[1:-1]]

    def _follows(self, clause: Sequence[Choice], keys: Sequence[str]) -> list[list[float]]:
        size = len(clause) + 2
        leaving, arriving = np.ones((2, size, 2 * REACH + 1))
        leaving[1:-1] = _lifts(self._leaving, [(keys[c.end - 1], c.phrase[-1]) for c in clause])
        arriving[1:-1] = _lifts(self._arriving, [(keys[c.start], c.phrase[0]) for c in clause])
        first, second, kinds, shared_by = _jumps(size)
        chances = self._usual[kinds] * leaving[first, kinds] * arriving[second, kinds] / shared_by
        chances[:, 0] = chances[-1] = chances[first == second] = 0
        chances /= chances.sum(axis=1, keepdims=True) + 1e-9
        follows: list[list[float]] = chances.tolist()
        for n, before in enumerate(clause, 1):
            for m in range(max(1, n - 2 * REACH), min(size - 1, n + 2 * REACH)):
                pair = before.phrase[-1], clause[m - 1].phrase[0]
                follows[n][m] = self._neighbours.adjacent(*pair, follows[n][m])
        return follows


class _Habits:
    """For each class of words: how much more often than usual it takes each kind of jump."""

    def __init__(
        self, side: Side, tokens: Ints, kinds: Ints, usual: Floats, class_of: Callable[[str], str]
    ) -> None:
        self._class_of, self._ids = class_of, dict[str, int]()
        classes = [self._ids.setdefault(class_of(key), len(self._ids)) for key in side.vocabulary]
        counts = np.zeros((len(self._ids) + 1, len(usual)))  # the last is for unseen words
        np.add.at(counts, (np.array(classes)[side.tokens[tokens]], kinds), 1)
        self._lifts = (counts / usual + DOUBT) / (counts.sum(axis=1, keepdims=True) + DOUBT)

    def of(self, keys: Iterable[str]) -> Floats:
        lifts: Floats = self._lifts[[self._ids.get(self._class_of(key), -1) for key in keys]]
        return lifts


def _lifts(habits: Sequence[_Habits], pairs: Sequence[tuple[str, str]]) -> Floats:
    """A row for each source word and its translation."""
    word, ending, translation = habits
    sources, targets = zip(*pairs, strict=True)
    return (word.of(sources) * ending.of(sources) * translation.of(targets)) ** TRUST


@cache
def _jumps(size: int) -> tuple[Ints, Ints, Ints, Ints]:
    """For each two places: those, the kind of jump between them, and how many jumps share it."""
    first, second = np.indices((size, size))
    kinds = np.clip(second - first, -REACH, REACH) + REACH
    return first, second, kinds, np.where(abs(second - first) >= REACH, abs(second - first), 1)


def _best_swap(order: list[int], follows: list[list[float]]) -> tuple[int, int, int] | None:
    """Where the first block starts, where the second does, and where that ends."""
    best, most = None, INERTIA
    now = [0.0, *(follows[a][b] for a, b in pairwise(order))]
    for start in range(1, len(order) - 2):
        limit = min(len(order), start + LONGEST_BLOCK + 1)
        for middle in range(start + 1, limit - 1):
            opening = follows[order[start - 1]][order[middle]] - now[start] - now[middle]
            for end in range(middle + 1, limit):
                gain = opening - now[end] + follows[order[end - 1]][order[start]]
                gain += follows[order[middle - 1]][order[end]]
                if gain > most:
                    best, most = (start, middle, end), gain
    return best
