"""The chance level: what the same outputs earn against other entries' references."""

from collections.abc import Sequence

import attrs
import numpy as np

from mt_eval_harness._base.messages import describe
from mt_eval_harness._log.model import Chance
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._stats.matrix import SEED, RowMatrix
from mt_eval_harness._stats.significance import PermutationTest, p_value
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.metrics import Segment

_SAMPLE = 1000
_NEIGHBOURS = 20  # references are swapped among this many entries of like length
_CLEAR = 0.001
_TRIVIAL = 0.02
_FEWEST_TO_PASS = 12  # with fewer, even perfect output cannot be relied on to reach _CLEAR
_FEWEST_TO_FAIL = 20


def chance_level(matrix: RowMatrix, segments: Sequence[Segment], metrics: MetricSet) -> Chance:
    if len(segments) < 2:
        return Chance()
    chosen, partners = _mismatch(segments)
    mismatched = [
        attrs.evolve(
            segments[own], references=segments[other].references, extra=segments[other].extra
        )
        for own, other in zip(chosen, partners, strict=True)
    ]
    keys = [key for key in matrix.metrics if key in WEIGHTS]
    real = RowMatrix(matrix.metrics, {key: matrix.rows(key)[chosen] for key in keys})
    try:
        unrelated = RowMatrix(matrix.metrics, {key: metrics.rows(key, mismatched) for key in keys})
    except Exception as error:
        metrics.warnings.add("chance", f"The chance level could not be computed: {describe(error)}")
        return Chance()
    earned, by_chance = real.overall()["composite"], unrelated.overall()["composite"]
    if earned is None or by_chance is None:
        return Chance()
    lead = earned - by_chance
    p = p_value(PermutationTest([real, unrelated]).deltas(0, 1)["composite"], lead)
    above: bool | None = p < _CLEAR and lead > _TRIVIAL
    if len(chosen) < (_FEWEST_TO_PASS if above else _FEWEST_TO_FAIL):
        above = None
    if above is False:
        metrics.warnings.add(
            "not-above-chance",
            f"Not above chance: these outputs score {by_chance:.2f} against the wrong references. "
            "The composite and its tier do not show that anything was translated.",
        )
    return Chance(by_chance, above, lead, p)


def _mismatch(segments: Sequence[Segment]) -> tuple[list[int], list[int]]:
    """A sample of entries, and for each another of the sample whose source is about as long.

    Text of merely the right length thus earns no lead. Each reference is used once, so a constant
    output earns exactly its chance level.
    """
    random = np.random.default_rng(SEED)
    sample = random.permutation(len(segments))[:_SAMPLE].tolist()
    ordered = sorted(sample, key=lambda position: len(segments[position].source))
    groups = np.array_split(ordered, max(1, len(ordered) // _NEIGHBOURS))
    rings = [random.permutation(group) for group in groups]
    return np.concatenate(rings).tolist(), np.concatenate([np.roll(r, 1) for r in rings]).tolist()
