"""The chance level: what the same outputs earn against other entries' references."""

import math
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from mt_eval_harness._log.model import Chance, Resource, RunWarning
from mt_eval_harness._metrics.significance import PermutationTest, p_value
from mt_eval_harness._scoring.matrix import SEED, Floats, RowMatrix, originals
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import ScoredOutputs
from mt_eval_harness.composite import TRIVIAL_LEAD, WEIGHTS, tier
from mt_eval_harness.errors import describe
from mt_eval_harness.metrics import Segment

POOR_FIT = "fst-poor-fit"
"""The warning for an analyser that accepts under half of the references' words."""
_MOST_TESTED = 1000
_NEIGHBOURS = 20  # references are swapped among this many entries of like length
_CLEAR = 0.001
_FEWEST_TO_PASS = 12  # with fewer, even perfect output cannot be relied on to reach _CLEAR
_FEWEST_TO_FAIL = 20


def check_chance(outputs: ScoredOutputs) -> None:
    """The chance level, and the tier that depends on it."""
    matrix, segments, metrics = outputs.matrix, outputs.segments, outputs.metrics
    if matrix is None:
        return
    rows = chance_rows(matrix.metrics, segments, matrix.repeat_keys, metrics)
    outputs.chance_rows = lead_of(rows, metrics)
    if (composite := matrix.overall().get("composite")) is None:
        return
    outputs.chance = chance_level(matrix, rows, segments, metrics)
    outputs.tier = tier(composite, attrs.asdict(outputs.chance))


def mismatched(segments: Sequence[Segment], repeat_keys: Sequence[str] = ()) -> list[Segment]:
    """Each output with the references of another entry, whose source is about as long.

    Text of merely the right length thus earns no lead. Each reference is used once, so a constant
    output earns exactly its chance level. The partners follow from the sources alone, and so are
    the same in every run. A repeated row has the partner of the row that it repeats.
    """
    places, firsts = originals(repeat_keys or list(map(str, range(len(segments)))))
    distinct = [segments[position] for position in firsts]
    partners = {
        own: distinct[other]
        for ring in _rings(distinct)
        for own, other in zip(ring, ring[-1:] + ring[:-1], strict=True)
    }
    return [
        Segment(segment.source, partners[n].references, segment.predicted, partners[n].extra)
        for n, segment in zip(places, segments, strict=True)
    ]


def _rings(segments: Sequence[Segment]) -> list[list[int]]:
    random = np.random.default_rng(SEED)
    shuffled = random.permutation(len(segments)).tolist()
    lengths = [len(segment.source) for segment in segments]
    ordered = np.array(sorted(shuffled, key=lengths.__getitem__))
    groups = np.array_split(ordered, max(1, len(ordered) // _NEIGHBOURS))
    return [random.permutation(group).tolist() for group in groups]


def chance_rows(
    keys: Iterable[str], segments: Sequence[Segment], repeat_keys: Sequence[str], metrics: MetricSet
) -> dict[str, Floats]:
    """For those of the metrics that are in the composite."""
    if len(set(repeat_keys) or segments) < 2:
        return {}
    unrelated = mismatched(segments, repeat_keys)
    try:
        return {key: metrics.rows(key, unrelated) for key in keys if key in WEIGHTS}
    except Exception as error:
        metrics.warnings.add("chance", f"The chance level could not be computed: {describe(error)}")
        return {}


def analyser_metrics(resources: Iterable[Resource]) -> set[str]:
    return {user for resource in resources if resource.role == "fst" for user in resource.used_by}


def unfit_metrics(warnings: Iterable[RunWarning], resources: Iterable[Resource]) -> set[str]:
    """Those that take no part in the lead, since they would only make the ranking worse."""
    is_poor = any(warning.code == POOR_FIT for warning in warnings)
    return analyser_metrics(resources) if is_poor else set()


def lead_of(rows: Mapping[str, Floats], metrics: MetricSet) -> dict[str, Floats]:
    """Those of a run's chance rows that its lead is over."""
    unfit = unfit_metrics(metrics.warnings.items, metrics.resources)
    return {key: own for key, own in rows.items() if key not in unfit}


def chance_level(
    matrix: RowMatrix, rows: Mapping[str, Floats], segments: Sequence[Segment], metrics: MetricSet
) -> Chance:
    """`rows` are the chance rows. Only those of the lead decide whether it is above chance."""
    if not rows:
        return Chance()
    earned = matrix.overall()["composite"]
    by_chance = RowMatrix(matrix.metrics, rows).overall()["composite"]
    if earned is None or by_chance is None:
        return Chance()
    above, p = is_above_chance(matrix, lead_of(rows, metrics) or rows, segments)
    if above is False:
        metrics.warnings.add(
            "not-above-chance",
            f"Not above chance: these outputs score {by_chance:.2f} against the wrong references. "
            "The composite does not show that anything was translated.",
        )
    return Chance(by_chance, above, earned - by_chance, p)


def is_above_chance(
    matrix: RowMatrix, rows: Mapping[str, Floats], segments: Sequence[Segment]
) -> tuple[bool | None, float]:
    """By these chance rows, with the p-value. None if there are too few entries to tell."""
    earned = {key: matrix.rows(key) for key in rows}
    whole = RowMatrix(matrix.metrics, earned, rows, matrix.repeat_keys).evidence()
    distinct = [segments[position] for position in originals(matrix.repeat_keys)[1]] or segments
    chosen = [position for ring in _rings(distinct) for position in ring]
    chosen = chosen[:: math.ceil(len(chosen) / _MOST_TESTED)]
    real = RowMatrix(matrix.metrics, {key: whole.rows(key)[chosen] for key in rows})
    unrelated = RowMatrix(matrix.metrics, {k: own[chosen] for k, own in whole.chance_rows.items()})
    tested = (real.overall()["composite"] or 0) - (unrelated.overall()["composite"] or 0)
    p = p_value(PermutationTest([real, unrelated]).deltas(0, 1)["composite"], tested)
    above = p < _CLEAR and (whole.overall()["lead"] or 0) > TRIVIAL_LEAD
    is_enough = len(chosen) >= (_FEWEST_TO_PASS if above else _FEWEST_TO_FAIL)
    return above if is_enough else None, p
