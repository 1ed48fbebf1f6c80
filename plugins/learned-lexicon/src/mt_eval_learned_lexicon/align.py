"""Word alignment: two IBM-style models, one for each direction, trained to agree."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from mt_eval_learned_lexicon.arrays import Floats, Ints, ranges
from mt_eval_learned_lexicon.text import LONGEST_WORD, fold

ROUNDS = 5
STEM_LENGTHS = (4, 6, LONGEST_WORD)  # stems pool the evidence that inflection scatters
SMOOTHING = 8.0  # stops a rare word from claiming everything in its few sentences
UNALIGNED = 1e-3
# How much a link gains from a like place in the sentence, a like spelling, and a linked neighbour.
DIAGONAL = 3.0
SAME_SPELLING = 5.0
NEIGHBOUR = 4.0


@attrs.frozen(slots=False, eq=False)
class Side:
    """One language's half of a corpus, as a flat array of word ids."""

    vocabulary: list[str]
    tokens: Ints
    lengths: Ints

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        ids: dict[str, int] = {}
        tokens = _number((key for keys in sentences for key in keys), ids)
        return cls(list(ids), tokens, np.array([len(keys) for keys in sentences], dtype=np.intp))

    @cached_property
    def ids(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.vocabulary)}

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.tokens)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def sentence(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def _by_word(self) -> tuple[Ints, Ints]:
        return np.argsort(self.tokens, kind="stable"), np.append(0, np.cumsum(self.counts))

    def uses(self, word: int) -> Ints:
        """The positions of that word's tokens."""
        tokens, starts = self._by_word
        return tokens[starts[word] : starts[word + 1]]

    @property
    def place(self) -> Floats:
        offset = np.arange(len(self.tokens)) - self.starts[self.sentence]
        return ((offset + 0.5) / self.lengths[self.sentence]).astype(np.float32)

    @property
    def letters(self) -> int:
        """One run of junk in the training data must not skew the length of every translation."""
        return int(self.counts @ [min(len(key), LONGEST_WORD) for key in self.vocabulary])

    def stems(self, length: int, ids: dict[str, int]) -> Ints:
        """Number each token by its first `length` letters, adding new stems to `ids`."""
        return _number((fold(key)[:length] for key in self.vocabulary), ids)[self.tokens]


@attrs.frozen(eq=False)
class Links:
    """Token positions that may translate each other, ordered by source position.

    `share` is the chance that the target token came from this source token, and `mutual` also
    counts the chance of the reverse.
    """

    source: Ints
    target: Ints
    share: Floats
    mutual: Floats


def align(source: Side, target: Side) -> Links:
    """Align two sides that have the same number of sentences, at least one and none empty."""
    width = target.lengths[source.sentence]
    s = np.repeat(np.arange(len(source.tokens)), width)
    t = ranges(target.starts[source.sentence], width)
    diagonal = np.exp(-DIAGONAL * np.abs(source.place[s] - target.place[t]))
    tables = []
    for length in STEM_LENGTHS:
        ids: dict[str, int] = {}
        tables.append(_Table(source.stems(length, ids)[s], target.stems(length, ids)[t]))
    spelling = 1 + SAME_SPELLING * tables[0].same.astype(np.float32)

    # Links that continue a run are likelier: most of an HMM's benefit, without its cost.
    inner = np.append(np.diff(source.sentence) == 0, False)[s]
    inner &= np.append(np.diff(target.sentence) == 0, False)[t]
    before = np.flatnonzero(inner)
    after = before + width[s[before]] + 1

    prior = diagonal * spelling
    forward, backward = _normalise(prior, t, 0), _normalise(prior, s, 0)
    mutual = np.sqrt(forward * backward)
    for turn in range(ROUNDS):
        if turn >= 2:
            run = np.ones_like(mutual)
            run[before] += NEIGHBOUR * mutual[after]
            run[after] += NEIGHBOUR * mutual[before]
            prior = diagonal * spelling * run
        forward, backward = np.zeros_like(mutual), np.zeros_like(mutual)
        for table in tables:
            table.add_estimates(mutual, forward, backward)
        forward = _normalise(forward * prior, t, UNALIGNED)
        backward = _normalise(backward * prior, s, UNALIGNED)
        mutual = np.sqrt(forward * backward)
    share = _normalise(forward * np.sqrt(backward), t, 10 * UNALIGNED)
    keep = (share > 0.02) | (mutual > 0.1)
    return Links(s[keep], t[keep], share[keep], mutual[keep])


class _Table:
    """Translation probabilities between the stems at the two ends of each link."""

    def __init__(self, source: Ints, target: Ints) -> None:
        self.same = source == target
        size = target.max() + 1
        pairs, self._pair = np.unique(source * size + target, return_inverse=True)
        self._source, self._target = np.divmod(pairs, size)

    def add_estimates(self, weights: Floats, forward: Floats, backward: Floats) -> None:
        counts = np.bincount(self._pair, weights)
        for given, total in (self._source, forward), (self._target, backward):
            chance = counts / (np.bincount(given, counts) + SMOOTHING)[given]
            total += chance.astype(np.float32)[self._pair]


def _normalise(weights: Floats, groups: Ints, unaligned: float) -> Floats:
    return weights / (np.bincount(groups, weights) + unaligned).astype(np.float32)[groups]


def _number(keys: Iterable[str], ids: dict[str, int]) -> Ints:
    return np.array([ids.setdefault(key, len(ids)) for key in keys], dtype=np.intp)
