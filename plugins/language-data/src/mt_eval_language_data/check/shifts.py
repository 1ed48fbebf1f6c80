"""Runs of rows whose sources fit the references of other rows."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mt_eval_harness.corpus import Entry
from mt_eval_language_data.check.finding import reference

Floats = NDArray[np.float64]

_OFFSETS = (1, -1, 2, -2, 3, -3)
_ANCHOR = re.compile(r"\d+|[?!:(]|\b([^\W\d_a-z][^\W\d_]{3})")
_CARRIED = 0.5  # how often a number, a name or a sign is also in the translation
_ODD = 0.05  # share of sound rows that fit no better than unrelated ones
_EVIDENCE = 4.0  # log odds that a run needs, beyond those of its place in the file
_STEM = 4  # letters
_NEAR = 6  # rows: neighbours share their topic, so they are no evidence of what a word means
_MOST_ROWS = 200  # that are looked at for one word


def shifted_runs(rows: Sequence[Entry], lengths: Floats) -> list[tuple[int, int, int]]:
    """The start, end and offset of each run whose sources fit other rows' references."""
    size = len(rows)
    logs = np.log(lengths + 3)
    logs -= logs.mean(axis=0)
    # Fixed, not fitted: a file that is shifted throughout would teach that nothing fits.
    own = 0.03 + 0.8 / lengths.mean(axis=1)
    unrelated = own + 2 * logs.var(axis=0).mean()
    sources = [_anchors(entry.source) for entry in rows]
    targets = [_anchors(reference(entry)) for entry in rows]
    counts = [Counter(a for anchors in side for a in anchors) for side in (sources, targets)]
    weights = {
        anchor: max(0.0, math.log(_CARRIED * size / (max(times, counts[1][anchor]) + 1)))
        for anchor, times in counts[0].items()
    }

    word_pairs = _WordPairs(rows)

    def fit(offset: int) -> Floats:
        """Log odds that each source translates the reference that far on, against chance."""
        gap = (np.roll(logs[:, 1], -offset) - logs[:, 0]) ** 2
        odds = (np.log(unrelated / own) + gap / unrelated - gap / own) / 2
        moved = zip(sources, targets[offset:] + targets[:offset], strict=True)
        odds += [min(4.0, sum(weights[a] for a in s & t)) if s and t else 0 for s, t in moved]
        odds += word_pairs.odds(offset)
        mixed: Floats = np.logaddexp(odds + math.log(1 - _ODD), math.log(_ODD))
        return mixed

    in_place, needed = fit(0), _EVIDENCE + math.log(size * len(_OFFSETS))
    candidates = []
    for offset in (offset for offset in _OFFSETS if abs(offset) < size):
        there, first = fit(offset), max(0, -offset)
        gains = (there - in_place)[first : size - max(0, offset)]
        for gain, start, end in _peaks(gains.tolist(), needed):
            # Rows that fit nothing are not shifted, however badly they fit in place.
            if there[first + start : first + end].sum() > needed / 2:
                candidates.append((gain, first + start, first + end, offset))
    taken, runs = np.zeros(size, dtype=bool), []
    for _, start, end, offset in sorted(candidates, reverse=True):
        if taken[start:end].mean() < 0.3:
            taken[start:end] = True
            runs.append((start, end, offset))
    return sorted(runs)


def _anchors(text: str) -> frozenset[str]:
    """Numbers, telling punctuation, and the first letters of names, which may be inflected."""
    return frozenset(m[0] for m in _ANCHOR.finditer(text) if not m[1] or m[1][0].isupper())


def _peaks(gains: Sequence[float], needed: float) -> Iterator[tuple[float, int, int]]:
    """The sum, start and end of each stretch whose gains add up to what is needed."""
    total = best = 0.0
    start = end = 0
    for position, gain in enumerate([*gains, -math.inf], 1):
        total += gain
        if total > best:
            best, end = total, position
        if total <= 0 or total < best - 2 * needed:
            if best >= needed:
                yield best, start, end
            total, best, start = 0.0, 0.0, position


class _WordPairs:
    """The corpus as its own dictionary: each source word with the target word that goes with it."""

    def __init__(self, rows: Sequence[Entry]) -> None:
        sources = [_stems(entry.source) for entry in rows]
        self._targets = [_stems(reference(entry)) for entry in rows]
        in_targets = Counter(stem for stems in self._targets for stem in stems)
        places = defaultdict(list)
        for position, stems in enumerate(sources):
            for stem in stems:
                places[stem].append(position)
        self._expected: list[dict[str, float]] = [{} for _ in rows]
        for own in (own for own in places.values() if 2 < len(own) <= len(rows) / 5):
            sample = own[:: len(own) // _MOST_ROWS + 1]
            with_it = Counter(stem for position in sample for stem in self._targets[position])
            scale = len(own) / len(sample)
            partner = max(
                sorted(with_it), key=lambda s: with_it[s] / (len(own) + in_targets[s]), default=""
            )
            seen = [position for position in sample if partner in self._targets[position]]
            for position in own:
                near = bisect_right(seen, position + _NEAR) - bisect_left(seen, position - _NEAR)
                far = len(seen) - near
                if far > 1 and far * scale > 0.3 * len(own):
                    odds = math.log(far * scale / len(own) * len(rows) / in_targets[partner])
                    self._expected[position][partner] = max(0.0, odds)

    def odds(self, offset: int) -> list[float]:
        moved = zip(self._expected, self._targets[offset:] + self._targets[:offset], strict=True)
        return [min(4.0, sum(w for s, w in own.items() if s in stems)) for own, stems in moved]


def _stems(text: str) -> set[str]:
    return {word.strip('.,;:!?¿¡"“”«»()')[:_STEM] for word in text.lower().split()} - {""}
