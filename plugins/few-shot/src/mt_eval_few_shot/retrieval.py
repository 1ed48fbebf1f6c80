"""Choose the sentences that together cover a source's words."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from math import log

import attrs
import numpy as np
from numpy.typing import NDArray

from mt_eval_harness.text import UNSPACED_CLASS, nfc, one_apostrophe, pattern, words
from mt_eval_lemmas.grammar import Grammar

RELATED = 0.45  # the least share of trigrams that two forms of one word have in common
FORMS = 12  # related forms looked up for each word
NEAR_COPY = 0.6  # of two sentences' words, the share that is in both
SHORTLIST = 50
COMMON, COMMON_AMONG = 0.1, 100  # a word in over this share of so many sentences says little
LONG, TIMES_AS_LONG = 30, 2.5  # in words; and against the source, or the usual sentence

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
    is_common: bool


class Index:
    def __init__(self, sentences: Sequence[str], grammar: Grammar) -> None:
        self._grammar = grammar
        self._units = [list(map(sys.intern, units(sentence))) for sentence in sentences]
        holders = defaultdict(list)
        for position, found in enumerate(self._units):
            for word in found:
                holders[word].append(position)
        # A long sentence covers more by chance, costs more, and shows less clearly what is what.
        self._lengths = np.array(list(map(len, self._units)), dtype=np.float32)
        self._brevity = (self._lengths + 10) ** -0.3
        self._usual = float(np.median(self._lengths)) if sentences else 0
        self._by_lemma = defaultdict(list)
        for number, word in enumerate(holders):
            self._by_lemma[grammar.lemma(word)].append(number)
        self._has_lemma = np.array([bool(grammar.lemma(word)) for word in holders])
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
        own = units(source)
        wanted = {word: found for word in own if (found := self._matches(word))}
        longest = max(LONG, TIMES_AS_LONG * max(len(own), self._usual))
        search = _Search(wanted, self._brevity * (self._lengths <= longest), self._units)
        chosen: list[Choice] = []
        while len(chosen) < count:
            round_ = list(islice(search.cover(skips_copies=bool(chosen)), count - len(chosen)))
            if not round_:
                break
            chosen += round_
        return chosen

    def _related(self, word: str) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Its forms. Spelling alone relates two words only if one of them has no known lemma."""
        trigrams, lemma = _trigrams(word), self._grammar.lemma(word)
        lists = [self._forms[trigram] for trigram in trigrams if trigram in self._forms]
        numbers, common = np.unique(
            np.concatenate([np.zeros(0, np.intp), *lists]), return_counts=True
        )
        dice = 2 * common / (self._sizes[numbers] + len(trigrams))
        related = dice >= RELATED
        if lemma is None:
            return numbers[related], dice[related]
        related &= ~self._has_lemma[numbers].astype(bool)
        forms = np.array(self._by_lemma.get(lemma, ()), np.intp)
        return np.append(numbers[related], forms), np.append(dice[related], [1.0] * len(forms))

    def _look_up(self, word: str) -> _Matches | None:
        numbers, dice = self._related(word)
        dice[numbers != self._numbers.get(word, -1)] *= 0.9  # the word itself always comes first
        nearest = np.argsort(-dice, kind="stable")[:FORMS]
        if not nearest.size:
            return None
        likeness = np.zeros(len(self._units), dtype=np.float32)
        for n in nearest[::-1]:
            likeness[self._holders[numbers[n]]] = dice[n]
        sentences = np.flatnonzero(likeness > 0)
        size, holders = len(self._units), len(self._holders[numbers[nearest[0]]])
        is_common = self._grammar.is_function_word(word) or holders > COMMON * max(
            size, COMMON_AMONG
        )
        return _Matches(sentences, likeness[sentences], log(1 + size / holders), is_common)


class _Search:
    """One source's search. Its rounds ask much the same, so each answer is worked out once."""

    def __init__(
        self,
        wanted: dict[str, _Matches],
        brevity: NDArray[np.float32],
        sentences: Sequence[Sequence[str]],
    ) -> None:
        self._words, self._sentences = list(wanted), sentences
        self._weights = [found.weight for found in wanted.values()]
        telling = [n for n, found in enumerate(wanted.values()) if not found.is_common]
        self._telling = set(telling or range(len(wanted)))
        """The words for whose sake an example may be chosen."""
        self._likeness = np.zeros((len(wanted), len(brevity)), dtype=np.float32)
        for row, found in zip(self._likeness, wanted.values(), strict=True):
            row[found.sentences] = found.likeness
        self._worth = brevity.copy()
        """Zero for the sentences that are chosen."""
        self._added: dict[tuple[int, float], NDArray[np.float32]] = {}
        self._at_first = self._gains([0.0] * len(wanted))
        self._bits: dict[str, int] = {}
        self._shown: list[tuple[int, int]] = []
        """The words of each chosen sentence, as bits, and their number."""
        self._copies: set[int] = set()

    def cover(self, skips_copies: bool) -> Iterator[Choice]:
        """Sentences that each add most to those before, until nothing is left to cover."""
        covered, gains = [0.0] * len(self._words), self._at_first
        while (position := self._best(gains * self._worth, skips_copies)) is not None:
            now = self._likeness[:, position].tolist()
            better = zip(self._words, now, covered, strict=True)
            self._worth[position] = 0
            self._shown.append(self._words_of(position))
            yield Choice(position, tuple(word for word, new, old in better if new > old))
            covered = list(map(max, now, covered))
            gains = self._gains(covered)

    def _gains(self, covered: list[float]) -> NDArray[np.float32]:
        telling, others = np.zeros((2, len(self._worth)), np.float32)
        for n, share in enumerate(covered):
            if share < 1:
                if (n, share) not in self._added:
                    added = np.maximum(self._likeness[n] - np.float32(share), 0)
                    self._added[n, share] = self._weights[n] * added
                gains = telling if n in self._telling else others
                gains += self._added[n, share]
        return np.where(telling > 0, telling + others, telling)

    def _best(self, gains: NDArray[np.float32], skips_copies: bool) -> int | None:
        for _ in range(SHORTLIST):
            position = int(gains.argmax())
            if gains[position] <= 0:
                break
            if not (skips_copies and self._is_near_copy(position)):
                return position
            gains[position] = 0
        return None

    def _is_near_copy(self, position: int) -> bool:
        if position in self._copies:
            return True
        own, size = self._words_of(position)
        for other, other_size in self._shown:
            common = (own & other).bit_count()
            if common >= NEAR_COPY * (size + other_size - common):
                self._copies.add(position)
                return True
        return False

    def _words_of(self, position: int) -> tuple[int, int]:
        bits, words = self._bits, self._sentences[position]
        return sum(bits.setdefault(word, 1 << len(bits)) for word in words), len(words)
