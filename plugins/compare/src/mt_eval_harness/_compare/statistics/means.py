"""The mean of one metric over several corpora, with its interval and its tests."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mt_eval_harness._compare.statistics import all_pairs
from mt_eval_harness._compare.statistics.ranking import ALPHA, rank_ranges
from mt_eval_harness._compare.statistics.traits import direction
from mt_eval_harness._scoring.matrix import SEED, RowMatrix, bootstrap, covered, interval


class Means:
    """It takes one corpus at a time, and keeps none of their rows.

    Entries are resampled, and swapped between systems, only within their own corpus.
    """

    def __init__(self, key: str, corpora: int, is_ranked: bool) -> None:
        self._key, self._corpora, self._is_ranked = key, corpora, is_ranked
        self._means: Any = 0
        self._draws: Any = 0
        self._effects: Any = None
        self._parts_filled = 0
        self._only: Sequence[RowMatrix] = ()
        self._direction = 1

    def add(self, matrices: Sequence[RowMatrix], number: int) -> None:
        """Every system's rows on one corpus. Corpora with other numbers get other draws."""
        key, traits = self._key, matrices[0].metrics.get(self._key)
        matrices = covered(matrices, key) if traits and traits.decides else matrices
        matrices = [matrix.evidence() for matrix in matrices]
        self._direction = direction(matrices[0], key)
        self._means += np.array([matrix.overall()[key] for matrix in matrices]) / self._corpora
        resampled = bootstrap(np.hstack([matrix.values for matrix in matrices]), SEED + number)
        parts = zip(matrices, np.hsplit(resampled, len(matrices)), strict=True)
        self._draws += np.array([own.scores(part)[key] for own, part in parts]) / self._corpora
        if self._corpora == 1:
            self._only = matrices
        elif self._is_ranked and len(matrices) > 1:
            self._pool(all_pairs.swap_effects(matrices, [key])[key] / self._corpora)

    def _pool(self, effects: Any) -> None:
        if self._effects is None:
            self._effects = np.zeros((len(effects), all_pairs.MOST_PARTS), np.float32)
        places = (self._parts_filled + np.arange(effects.shape[1])) % all_pairs.MOST_PARTS
        self._effects[:, places] += effects
        self._parts_filled += effects.shape[1]

    def figures(self, barred: Sequence[bool]) -> list[dict[str, Any]]:
        """A barred system is never first: if no other's mean is better, it has no rank."""
        ranks = self._ranks(barred) if self._is_ranked else [None] * len(self._means)
        return [
            {"mean": float(mean), "interval": interval(draws), "rank": rank}
            for mean, draws, rank in zip(self._means, self._draws, ranks, strict=True)
        ]

    def _ranks(self, barred: Sequence[bool]) -> list[list[int] | None]:
        means = self._direction * self._means
        best = max((mean for n, mean in enumerate(means) if not barred[n]), default=-np.inf)
        ranked = [n for n, mean in enumerate(means) if not barred[n] or mean < best]
        place = {n: position for position, n in enumerate(ranked)}
        clear = [(place[a], place[b], d) for a, b, d in self._clear() if a in place and b in place]
        ranges = dict(zip(ranked, rank_ranges(len(ranked), clear), strict=True))
        for n in filter(barred.__getitem__, ranked):
            ranges[n][0] = max(2, ranges[n][0])
        return [ranges.get(n) for n in range(len(means))]

    def _clear(self) -> list[tuple[int, int, float]]:
        """The pairs that differ, with how far the first leads."""
        pairs = list(combinations(range(len(self._means)), 2))
        if not pairs:
            return []
        deltas = np.array([self._means[a] - self._means[b] for a, b in pairs])
        if self._only:  # just as `compare` tests them
            p = all_pairs.p_values(self._only, {self._key: deltas})[self._key]
        else:
            p = all_pairs.from_effects(self._effects[:, : self._parts_filled], deltas)
        return [
            (*pair, self._direction * delta)
            for pair, delta, adjusted in zip(pairs, deltas, p.adjusted, strict=True)
            if adjusted < ALPHA
        ]
