"""The chance level: what the same outputs earn against other entries' references."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from mt_eval_harness._messages import describe
from mt_eval_harness._scoring.sheet import SEED, Floats, Sheet
from mt_eval_harness._scoring.significance import Swaps, p_value
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.metrics import Segment

UNKNOWN: dict[str, Any] = dict.fromkeys(["composite", "above_chance", "lead", "p_value"])

_SAMPLE = 1000
_NEIGHBOURS = 20  # references are swapped among this many entries of like length
_CLEAR = 0.001
_TRIVIAL = 0.02
_FEWEST_TO_PASS = 12  # with fewer, even perfect output cannot be relied on to reach _CLEAR
_FEWEST_TO_FAIL = 20


def level(
    sheet: Sheet,
    segments: Sequence[Segment],
    rows: Callable[[str, Sequence[Segment]], Floats],
    warn: Callable[[str, str], None],
) -> dict[str, Any]:
    if len(segments) < 2:
        return UNKNOWN
    chosen, partners = _mismatch(segments)
    mismatched = [
        attrs.evolve(
            segments[own], references=segments[other].references, extra=segments[other].extra
        )
        for own, other in zip(chosen, partners, strict=True)
    ]
    keys = [key for key in sheet.metrics if key in WEIGHTS]
    real = Sheet(sheet.metrics, {key: sheet.rows(key)[chosen] for key in keys})
    try:
        unrelated = Sheet(sheet.metrics, {key: rows(key, mismatched) for key in keys})
    except Exception as error:
        warn("chance", f"The chance level could not be computed: {describe(error)}")
        return UNKNOWN
    earned, by_chance = real.overall()["composite"], unrelated.overall()["composite"]
    if earned is None or by_chance is None:
        return UNKNOWN
    lead = earned - by_chance
    p = p_value(Swaps(real, [real.matrix, unrelated.matrix]).deltas(0, 1)["composite"], lead)
    above: bool | None = p < _CLEAR and lead > _TRIVIAL
    if len(chosen) < (_FEWEST_TO_PASS if above else _FEWEST_TO_FAIL):
        above = None
    if above is False:
        warn(
            "not-above-chance",
            f"Not above chance: these outputs score {by_chance:.2f} against the wrong references. "
            "The composite and its tier do not show that anything was translated.",
        )
    return {"composite": by_chance, "above_chance": above, "lead": lead, "p_value": p}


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
