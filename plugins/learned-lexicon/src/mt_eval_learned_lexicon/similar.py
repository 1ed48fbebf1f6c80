"""Find the known words that look most like a given one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from mt_eval_learned_lexicon.align import Floats
from mt_eval_learned_lexicon.text import LONGEST_WORD, fold

PREFIX = 7


class SimilarWords:
    """Cosine search over letter n-grams, in which rare n-grams and beginnings count most."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for word, key in enumerate(vocabulary):
            for feature in _features(key):
                holders[feature].append(word)
        self._holders = dict(holders)
        self._size = len(vocabulary)
        self._norms = self._overlap(list(holders)) + 1e-9

    def __call__(self, key: str, limit: int) -> list[tuple[int, float]]:
        """Up to `limit` word ids with their likeness to `key`, from 1 down to 0."""
        features = _features(key)
        overlap = self._overlap(features)
        found = np.flatnonzero(overlap > 0)
        likeness = overlap[found] / np.sqrt(self._norms[found] * sum(map(self._weight, features)))
        best = np.argsort(-likeness, kind="stable")[:limit]
        return list(zip(found[best].tolist(), likeness[best].tolist(), strict=True))

    def _weight(self, feature: str) -> float:
        return math.log(1 + self._size / (1 + len(self._holders.get(feature, ()))))

    def _overlap(self, features: list[str]) -> Floats:
        holders = [self._holders.get(feature, []) for feature in features]
        weights = np.repeat([self._weight(f) for f in features], [len(h) for h in holders])
        return np.bincount(np.fromiter(chain(*holders), np.intp), weights, self._size).astype(float)


def _features(key: str) -> list[str]:
    word = f" {fold(key[:LONGEST_WORD])} "
    prefixes = [word[:n] for n in range(3, PREFIX + 1)]
    return list(dict.fromkeys(prefixes + [word[i : i + 4] for i in range(len(word) - 3)]))
