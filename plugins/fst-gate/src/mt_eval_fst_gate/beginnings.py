"""The beginnings of a transducer's words, letter by letter, as far as they are asked for."""

from collections.abc import Iterable
from functools import cache

from mt_eval_fst_gate.graph import Graph
from mt_eval_fst_gate.walk import Flags, apply_flag

_MOST_PLACES = 5000

Place = tuple[int, Flags, str]  # a state, the flags in force, and the unread rest of a symbol
Arcs = list[tuple[str, int]]


def letters_of(symbols: Iterable[str]) -> frozenset[str]:
    return frozenset("".join(_unspaced(symbols)))


def _unspaced(symbols: Iterable[str]) -> set[str]:
    return {symbol for symbol in symbols if not any(map(str.isspace, symbol))}


class Beginning:
    """Stands for all the beginnings that lead to the same places."""

    __slots__ = ("is_word", "places", "ways")

    def __init__(self, places: frozenset[Place]) -> None:
        self.places, self.is_word = places, False
        self.ways: dict[str, Beginning] | None = None
        """Where each letter leads. `Beginnings.open` fills it in, with `is_word`."""


class Beginnings:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._symbols = _unspaced(graph.inputs)
        self._at, self._state = cache(Beginning), cache(self._read)
        self._onward = cache(self._steps)
        self.start = self._at(frozenset({(0, Flags(), "")}))

    def __len__(self) -> int:
        return self._at.cache_info().currsize

    def open(self, beginning: Beginning) -> dict[str, Beginning]:
        if beginning.ways is None:
            ways: dict[str, list[Place]] = {}
            for is_final, steps in map(self._onward, beginning.places):
                beginning.is_word |= is_final
                for letter, place in steps:
                    ways.setdefault(letter, []).append(place)
            beginning.ways = {letter: self._at(frozenset(after)) for letter, after in ways.items()}
        return beginning.ways

    def follow(self, beginning: Beginning, letters: str) -> Beginning | None:
        for letter in letters:
            if (after := self.open(beginning).get(letter)) is None:
                return None
            beginning = after
        return beginning

    def _steps(self, start: Place) -> tuple[bool, list[tuple[str, Place]]]:
        """Whether a word may end here, and where each letter leads."""
        ends, steps = False, []
        for state, flags, rest in self._closure(start):
            is_final, arcs, _ = (False, [(rest, state)], ()) if rest else self._state(state)
            ends |= is_final
            steps += [(symbol[0], (target, flags, symbol[1:])) for symbol, target in arcs]
        return ends, steps

    def _read(self, state: int) -> tuple[bool, Arcs, Arcs]:
        """Whether it is final, its arcs that read a symbol, and those that read a flag or none."""
        reading = [arc for arc in self._graph.reading(state) if arc[0] in self._symbols]
        silent = [(flag, target) for flag, _, target in self._graph.arcs(state, "")]
        return self._graph.final(state), reading, silent

    def _closure(self, start: Place) -> set[Place]:
        """Where it can go without reading a letter."""
        places, stack = {start}, [] if start[2] else [start]
        while stack and len(places) < _MOST_PLACES:
            state, flags, _ = stack.pop()
            for flag, target in self._state(state)[2]:
                now = apply_flag(flag, flags) if flag else flags
                if now is not None and (place := (target, now, "")) not in places:
                    places.add(place)
                    stack.append(place)
        return places
