"""Find the known words that look most like a given one."""

import math
from collections import defaultdict
from collections.abc import Sequence, Sized
from functools import cached_property
from itertools import chain
from typing import Self

import attrs
import numpy as np

from mt_eval_learned_lexicon.arrays import Floats, Ints
from mt_eval_learned_lexicon.text import LONGEST_WORD, fold

PREFIX = 7


@attrs.frozen(slots=False, eq=False)
class SimilarWords:
    """Cosine search over letter n-grams, in which rare n-grams and beginnings count most."""

    features: list[str]
    holders: Ints
    """The words that have the first feature, then those that have the second, and so on."""
    starts: Ints
    norms: Floats

    @classmethod
    def learn(cls, vocabulary: Sequence[str]) -> Self:
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for word, key in enumerate(vocabulary):
            for feature in _features(key):
                holders[feature].append(word)
        groups, size = list(holders.values()), len(vocabulary)
        words = np.fromiter(chain.from_iterable(groups), np.intp)
        starts = np.cumsum([0, *map(len, groups)])
        return cls(list(holders), words, starts, _overlap(groups, words, size) + 1e-9)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {feature: number for number, feature in enumerate(self.features)}

    def __call__(self, key: str, limit: int) -> list[tuple[int, float]]:
        """Up to `limit` word ids with their likeness to `key`, from 1 down to 0."""
        groups, size = list(map(self._holding, _features(key))), len(self.norms)
        overlap = _overlap(groups, np.concatenate(groups), size)
        found = np.flatnonzero(overlap > 0)
        own = sum(_weight(group, size) for group in groups)
        likeness = overlap[found] / np.sqrt(self.norms[found] * own)
        least = np.partition(likeness, -limit)[-limit] if len(found) > limit else 0
        near = np.flatnonzero(likeness >= least)
        best = near[np.argsort(-likeness[near], kind="stable")[:limit]]
        return list(zip(found[best].tolist(), likeness[best].tolist(), strict=True))

    def _holding(self, feature: str) -> Ints:
        if (number := self._numbers.get(feature)) is None:
            return self.holders[:0]
        return self.holders[self.starts[number] : self.starts[number + 1]]


def _weight(holders: Sized, size: int) -> float:
    return math.log(1 + size / (1 + len(holders)))


def _overlap(groups: Sequence[Sized], words: Ints, size: int) -> Floats:
    """For each of the vocabulary's words, the weight of the groups that it is in."""
    weights = np.repeat([_weight(group, size) for group in groups], list(map(len, groups)))
    return np.bincount(words, weights, size).astype(float)


def _features(key: str) -> list[str]:
    word = f" {fold(key[:LONGEST_WORD])} "
    prefixes = [word[:n] for n in range(3, PREFIX + 1)]
    return list(dict.fromkeys(prefixes + [word[i : i + 4] for i in range(len(word) - 3)]))
