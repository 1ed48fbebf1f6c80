"""Walking a transducer for the spellings that lie closest to a word."""

import unicodedata
from collections import defaultdict
from functools import cache
from itertools import product

from mt_eval_fst_gate.beginnings import Beginning, Beginnings, letters_of
from mt_eval_fst_gate.graph import Graph

SLIP, SWAP, EDIT = 1, 2, 3
"""The costs of a diacritic or a doubling, of two letters changing places, and of any other edit."""

# Limits count steps, not seconds, so that the answer is the same on any machine and runtime.
_MOST_STEPS = 2500
_MOST_FOUND = 40
_MOST_KEPT = 200_000
_SMALL = ("Ll", "Lm", "Lo", "Mn", "Mc")  # an edit brings in no capital, digit or other sign

Taken = dict[tuple[int, int], list[tuple[str, Beginning, dict[str, Beginning], int]]]
"""By cost and by letters of the word left: each step's text, beginning, ways and cost to spare."""


@cache
def base(letter: str) -> str:
    """The same for letters that differ by a diacritic, even one that does not decompose (đ)."""
    return unicodedata.name(unicodedata.normalize("NFD", letter)[0], letter).split(" WITH ")[0]


class Search:
    """Follows only the beginnings that the transducer has. It does not read tags."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._beginnings = graph, Beginnings(graph)
        letters = letters_of(graph.inputs)
        self._writable = {c for c in letters if unicodedata.category(c) in _SMALL or c in "'’-"}
        self._marks = set(filter(unicodedata.combining, letters))
        self._like = cache(self._alike)

    def near(self, word: str, limit: int) -> dict[str, int]:
        """Spellings and their costs, up to `limit`, and less than one edit beyond the best.

        The cheapest steps go first, and among them those with the least of the word left.
        """
        if len(self._beginnings) > _MOST_KEPT:
            self._beginnings = Beginnings(self._graph)
        found: dict[str, int] = {}
        taken: Taken = defaultdict(list)
        seen = [set[str]() for _ in range(len(word) + 1)]
        cases = [[], *(sorted({c, c.lower()}, reverse=True) for c in reversed(word))]
        steps = 0
        for cost, at in product(range(limit + 1), range(len(word) + 1)):
            if cost > limit:
                break
            edited = self._edited(word, cost, at, taken)
            waiting = [(at, text, edited[text]) for text in sorted(edited, reverse=True)]
            while waiting:
                left, text, here = waiting.pop()
                if text in seen[left]:
                    continue
                seen[left].add(text)
                ways = here.ways or self._beginnings.open(here)
                if not left and here.is_word and cost and text.lower() != word.lower():
                    found[text] = cost
                    limit = min(limit, max(cost + SWAP, EDIT))
                if (steps := steps + 1) >= _MOST_STEPS or len(found) >= _MOST_FOUND:
                    return found
                if cost < limit:
                    taken[cost, left].append((text, here, ways, limit - cost))
                for same in cases[left]:  # İ is two letters in lower case
                    if after := self._beginnings.follow(here, same) if same[1:] else ways.get(same):
                        waiting.append((left - 1, text + same, after))
        return found

    def _edited(self, word: str, cost: int, left: int, taken: Taken) -> dict[str, Beginning]:
        """The texts that one more change makes at this cost, with this much of the word left."""
        if not cost:
            return {"": self._beginnings.start} if left == len(word) else {}
        texts = self._slipped(word[::-1][left : left + 1].lower(), cost - SLIP, left, taken)
        if steps := taken[cost - SWAP, left + 2]:
            pair = (word[-left - 1] + word[-left - 2]).lower()
            for text, here, ways, _ in steps:
                if pair[0] in ways and (after := self._beginnings.follow(here, pair)):
                    texts[text + pair] = after
        using_one = taken[cost - EDIT, left + 1]
        texts.update((text, here) for text, here, _, _ in using_one)
        for text, _, ways, _ in (*using_one, *taken[cost - EDIT, left]):
            for letter, after in ways.items():
                if letter in self._writable and (text or letter.isalpha()):
                    texts[text + letter] = after
        return texts

    def _slipped(self, used: str, cost: int, left: int, taken: Taken) -> dict[str, Beginning]:
        """From steps of that cost: by dropping or changing the letter `used`, or by adding one."""
        texts = {}
        for text, here, ways, _ in taken[cost, left + 1]:
            if used == text[-1:].lower() or unicodedata.combining(used[0]):
                texts[text] = here
            for letter in self._like(used[0]):
                if letter in ways and (text or letter.isalpha()):
                    texts[text + letter] = ways[letter]
        for text, _, ways, spare in taken[cost, left]:
            for letter in (text[-1], *self._marks) if text else ():
                if letter in ways and (spare < EDIT or letter in self._writable):
                    texts[text + letter] = ways[letter]
        return texts

    def _alike(self, letter: str) -> list[str]:
        return [c for c in self._writable if base(c) == base(letter)]
