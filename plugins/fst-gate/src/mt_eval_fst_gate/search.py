"""Walking a transducer for the spellings that lie closest to a word."""

import heapq
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from mt_eval_fst_gate.graph import Graph
from mt_eval_fst_gate.walk import Flags, apply_flag

SLIP, SWAP, EDIT = 1, 2, 3
"""The costs of a diacritic or a doubling, of two letters changing places, and of any other edit."""

# Limits count steps, not seconds, so that the answer is the same on any machine and runtime.
_MOST_STEPS = 2500
_MOST_PLACES = 5000
_MOST_FOUND = 40
_KEPT = 20_000
_SMALL = ("Ll", "Lm", "Lo", "Mn", "Mc")  # an edit brings in no capital, digit or other sign

Place = tuple[int, Flags, str]  # a state, the flags in force, and the unread rest of a symbol
Places = frozenset[Place]


@cache
def base(letter: str) -> str:
    """The same for letters that differ by a diacritic, even one that does not decompose (đ)."""
    return unicodedata.name(unicodedata.normalize("NFD", letter)[0], letter).split(" WITH ")[0]


def _gap(letter: str, neighbours: str) -> int:
    return SLIP if letter in neighbours or unicodedata.combining(letter) else EDIT


class Search:
    """Follows only the beginnings that the transducer has. It does not read tags."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._symbols = sorted(s for s in graph.inputs if not any(map(str.isspace, s)))
        self.letters = frozenset("".join(self._symbols))
        self._writable = {
            c for c in self.letters if unicodedata.category(c) in _SMALL or c in "'’-"
        }
        self._marks = set(filter(unicodedata.combining, self.letters))
        self._like = cache(self._alike)
        self._arcs = lru_cache(_KEPT)(self._read_arcs)
        self._close = lru_cache(_KEPT)(self._closure)
        self._open = lru_cache(_KEPT)(self._ways_on)

    def near(self, word: str, limit: int) -> dict[str, int]:
        """Spellings and their costs, up to `limit`, and less than one edit beyond the best."""
        found: dict[str, int] = {}
        reached = {"": frozenset({(0, Flags(), "")})}
        queue = [(0, len(word), "")]
        seen: set[tuple[int, str]] = set()
        while queue and len(seen) < _MOST_STEPS and len(found) < _MOST_FOUND:
            cost, left, text = heapq.heappop(queue)
            if cost > limit or (left, text) in seen:
                continue
            seen.add((left, text))
            final, ways = self._open(reached[text])
            if final and not left and cost and text.lower() != word.lower():
                found[text] = cost
                limit = min(limit, max(cost + SWAP, EDIT))
            for price, used, added in self._moves(word, len(word) - left, text, ways, limit - cost):
                if cost + price <= limit and (places := self._follow(reached[text], added)):
                    reached[text + added] = places
                    heapq.heappush(queue, (cost + price, left - used, text + added))
        return found

    def _moves(
        self, word: str, at: int, text: str, ways: dict[str, Places], spare: int
    ) -> Iterator[tuple[int, int, str]]:
        """Each has a cost, the number of the word's letters that it uses, and what it writes."""
        here = word[at : at + 1]
        if here:
            yield from ((0, 1, same) for same in {here, here.lower()})
            yield _gap(here.lower(), text[-1:].lower()), 1, ""
            if at + 1 < len(word):
                yield SWAP, 2, (word[at + 1] + here).lower()
        if not spare:
            return
        like = self._like(here.lower()[:1])
        slips = like.union(self._marks, text[-1:])
        for letter in ways.keys() & (self._writable if spare >= EDIT else slips):
            if text or letter.isalpha():
                yield _gap(letter, text[-1:]), 0, letter
                if here:
                    yield SLIP if letter in like else EDIT, 1, letter

    def _alike(self, letter: str) -> frozenset[str]:
        return frozenset(c for c in self._writable if letter and base(c) == base(letter))

    def _follow(self, places: Places, letters: str) -> Places:
        for letter in letters:
            places = self._open(places)[1].get(letter, Places())
        return places

    def _ways_on(self, places: Places) -> tuple[bool, dict[str, Places]]:
        """Whether a word may end here, and where each letter leads."""
        final = False
        ways: dict[str, set[Place]] = {}
        for state, flags, rest in Places().union(*map(self._close, places)):
            final = final or (not rest and self._graph.final(state))
            for symbol, target in [(rest, state)] if rest else self._arcs(state):
                ways.setdefault(symbol[0], set()).add((target, flags, symbol[1:]))
        return final, {letter: frozenset(after) for letter, after in ways.items()}

    def _read_arcs(self, state: int) -> list[tuple[str, int]]:
        return [(s, arc[2]) for s in self._symbols for arc in self._graph.arcs(state, s)]

    def _closure(self, start: Place) -> Places:
        """Where it can go without reading a letter."""
        places, stack = {start}, [] if start[2] else [start]
        while stack and len(places) < _MOST_PLACES:
            state, flags, _ = stack.pop()
            for flag, _, target in self._graph.arcs(state, ""):
                now = apply_flag(flag, flags) if flag else flags
                if now is not None and (place := (target, now, "")) not in places:
                    places.add(place)
                    stack.append(place)
        return frozenset(places)
