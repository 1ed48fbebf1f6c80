"""Choose the sentences that together cover a source's words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import log

import attrs
import numpy as np
from numpy.typing import NDArray

from mt_eval_harness.text import (
    UNSPACED_CLASS,
    nfc,
    one_apostrophe,
    pattern,
    words,
)

RELATED = 0.45  # the least share of trigrams that two forms of one word have in common
FORMS = 12  # related forms looked up for each word
NEAR_COPY = 0.6  # of two sentences' words, the share that is in both
SHORTLIST = 50

_UNSPACED = f"([ー{UNSPACED_CLASS}]+)"


def units(text: str) -> list[str]:
    """The distinct words; in a script without spaces, pairs of letters and each Han character."""
    text = nfc(text.casefold())
    found: list[str] = []
    for n, part in enumerate([text] if text.isascii() else pattern(_UNSPACED).split(text)):
        if n % 2 == 0:
            found += words(one_apostrophe(part))
        else:
            letters = pattern(r"\X").findall(part)
            found += [a + b for a, b in pairwise(letters)] or letters
            found += pattern(r"\p{Han}").findall(part)
    return list(dict.fromkeys(found))


def _trigrams(word: str) -> set[str]:
    """Numbers and pieces of unspaced text do not inflect, so they match only themselves."""
    if word.isdigit() or (not word.isascii() and pattern(_UNSPACED).match(word)):
        return {f"={word}="}
    padded = f"^^{word}$"
    return {padded[i : i + 3] for i in range(len(word) + 1)}


@attrs.frozen
class Choice:
    """A sentence's place in the index, and the source's words that it was chosen for."""

    position: int
    covers: tuple[str, ...]


@attrs.frozen(eq=False)
class _Matches:
    """The sentences that hold a word or a related form, in order, and how alike each form is."""

    sentences: NDArray[np.intp]
    likeness: NDArray[np.float32]
    weight: float


class Index:
    def __init__(self, sentences: Sequence[str]) -> None:
        self._sentences = sentences
        holders = defaultdict(list)
        lengths = []
        for position, sentence in enumerate(sentences):
            lengths.append(len(found := units(sentence)))
            for word in found:
                holders[word].append(position)
        # A long sentence covers more by chance, costs more, and shows less clearly what is what.
        self._brevity = (np.array(lengths, dtype=np.float32) + 10) ** -0.3
        self._numbers = {word: number for number, word in enumerate(holders)}
        self._holders = [np.array(positions, dtype=np.int32) for positions in holders.values()]
        forms = defaultdict(list)
        sizes = []
        for number, word in enumerate(holders):
            sizes.append(len(trigrams := _trigrams(word)))
            for trigram in trigrams:
                forms[trigram].append(number)
        self._sizes = np.array(sizes)
        self._forms = {trigram: np.array(found, dtype=np.int32) for trigram, found in forms.items()}
        self._matches = lru_cache(maxsize=2048)(self._look_up)

    def choose(self, source: str, count: int) -> list[Choice]:
        """Up to `count` sentences, each adding most to what those before it cover.

        Once nothing is left to cover, the words are covered afresh, without near copies.
        """
        wanted = {word: found for word in units(source) if (found := self._matches(word))}
        chosen: list[Choice] = []
        again = False
        while len(chosen) < count:
            earlier = len(chosen)
            covered = dict.fromkeys(wanted, 0.0)
            while len(chosen) < count:
                position = self._best(self._gains(wanted, covered), chosen, again)
                if position is None:
                    break
                now = {word: _likeness(found, position) for word, found in wanted.items()}
                better = {word: value for word, value in now.items() if value > covered[word]}
                covered |= better
                chosen.append(Choice(position, tuple(better)))
            if len(chosen) == earlier:
                break
            again = True
        return chosen

    def _gains(self, wanted: dict[str, _Matches], covered: dict[str, float]) -> NDArray[np.float32]:
        gains = np.zeros(len(self._sentences), dtype=np.float32)
        for word, found in wanted.items():
            if covered[word] < 1:
                added = np.maximum(found.likeness - np.float32(covered[word]), 0)
                gains[found.sentences] += found.weight * added
        gains *= self._brevity
        return gains

    def _best(self, gains: NDArray[np.float32], chosen: list[Choice], again: bool) -> int | None:
        gains[[choice.position for choice in chosen]] = 0
        shown = [set(units(self._sentences[c.position])) for c in chosen] if again else []
        for _ in range(SHORTLIST):
            position = int(gains.argmax())
            if gains[position] <= 0:
                break
            own = set(units(self._sentences[position]))
            if all(len(own & other) < NEAR_COPY * len(own | other) for other in shown):
                return position
            gains[position] = 0
        return None

    def _look_up(self, word: str) -> _Matches | None:
        trigrams = _trigrams(word)
        lists = [self._forms[trigram] for trigram in trigrams if trigram in self._forms]
        if not lists:
            return None
        numbers, common = np.unique(np.concatenate(lists), return_counts=True)
        dice = 2 * common / (self._sizes[numbers] + len(trigrams))
        related = dice >= RELATED
        numbers, dice = numbers[related], dice[related]
        dice[numbers != self._numbers.get(word, -1)] *= 0.9  # the word itself always comes first
        nearest = np.argsort(-dice, kind="stable")[:FORMS]
        if not nearest.size:
            return None
        likeness = np.zeros(len(self._sentences), dtype=np.float32)
        for n in nearest[::-1]:
            likeness[self._holders[numbers[n]]] = dice[n]
        sentences = np.flatnonzero(likeness > 0)
        rarity = log(1 + len(self._sentences) / len(self._holders[numbers[nearest[0]]]))
        return _Matches(sentences, likeness[sentences], rarity)


def _likeness(found: _Matches, position: int) -> float:
    at = int(found.sentences.searchsorted(position))
    is_there = at < len(found.sentences) and found.sentences[at] == position
    return float(found.likeness[at]) if is_there else 0.0
