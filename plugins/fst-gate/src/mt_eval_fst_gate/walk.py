"""A slow look-up that always ends: for every word without hfst, and for those it may get wrong."""

import heapq
import random
from collections import defaultdict
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from mt_eval_fst_gate.graph import FLAG, Graph
from mt_eval_harness.errors import InputError

MOST_ANALYSES = 200
_MOST_NODES = 200_000

Flags = frozenset[tuple[str, tuple[bool, str]]]
Node = tuple[int, int, Flags]  # a state, the number of symbols read, and the flags in force
Edges = dict[Node, list[tuple[str, Node]]]
_START: Node = (0, 0, frozenset())


def shortest(analyses: set[str]) -> list[str]:
    """The one order and cut-off with hfst and without. Weights play no part."""
    return sorted(analyses, key=lambda text: (len(text), text))[:MOST_ANALYSES]


def walk(graph: Graph, symbols: Sequence[str]) -> list[str]:
    """The `shortest` analyses of a word. Raises InputError if there is no end to them."""
    edges, ends = _paths(graph, symbols)
    texts: defaultdict[Node, set[str]] = defaultdict(set)
    queue = [(0, "", _START)] if ends else []
    while queue:
        _, text, node = heapq.heappop(queue)
        if text not in texts[node] and len(texts[node]) < MOST_ANALYSES:
            texts[node].add(text)
            for written, after in edges[node]:
                heapq.heappush(queue, (len(text) + len(written), text + written, after))
    found = shortest({text for node in ends for text in texts[node]})
    if len(found) == MOST_ANALYSES:
        try:
            TopologicalSorter({n: [after for _, after in edges[n]] for n in edges}).prepare()
        except CycleError:
            raise _cyclic(symbols) from None
    return found


def _cyclic(symbols: Sequence[str]) -> InputError:
    return InputError(
        f"it is cyclic: there is no end to its analyses of '{''.join(symbols)}'. "
        "Remove the loop that reads no letters, or give another analyser."
    )


def _paths(graph: Graph, symbols: Sequence[str]) -> tuple[Edges, list[Node]]:
    """The edges that lie on an accepting path, and where those paths end."""
    before: Edges = {_START: []}
    stack, ends = [_START], []
    while stack:
        state, done, flags = node = stack.pop()
        steps = [
            (written, (target, done, now))
            for flag, written, target in graph.arcs(state, "")
            if (now := apply_flag(flag, flags)) is not None
        ]
        if done < len(symbols):
            steps += [(w, (to, done + 1, flags)) for _, w, to in graph.arcs(state, symbols[done])]
        elif graph.final(state):
            ends.append(node)
        for written, after in steps:
            if after not in before:
                stack.append(after)
            before.setdefault(after, []).append((written, node))
        if len(before) > _MOST_NODES:
            raise _cyclic(symbols)
    edges: Edges = {node: [] for node in ends}
    stack = list(ends)
    while stack:
        for written, earlier in before[node := stack.pop()]:
            if earlier not in edges:
                stack.append(earlier)
            edges.setdefault(earlier, []).append((written, node))
    return edges, ends


def apply_flag(flag: str, flags: Flags) -> Flags | None:
    """The flags after a flag diacritic, or None if it bars the way."""
    if not (found := FLAG.fullmatch(flag)):
        return flags
    operator, feature, value = found.groups("")
    values = dict(flags)
    held = values.pop(feature, None)
    if operator in "RD":
        holds = held == (True, value) if value else held is not None
        return flags if holds == (operator == "R") else None
    if operator == "U" and held and held[0] != (held[1] == value):
        return None
    if operator != "C":
        values[feature] = (operator != "N", value)
    return frozenset(values.items())


def sample(graph: Graph, tries: int = 40) -> list[str]:
    """Some words that the transducer may accept, from seeded random paths."""
    choose = random.Random(0).choice
    symbols = ["", *sorted(s for s in graph.inputs if s.isalpha())]
    words = set()
    for _ in range(tries):
        state, word = 0, ""
        for _ in range(60):
            if not (arcs := [(s, arc[2]) for s in symbols for arc in graph.arcs(state, s)]):
                break
            symbol, state = choose(arcs)
            word += symbol
            if word and graph.final(state):
                words.add(word)
                break
    return sorted(words)
