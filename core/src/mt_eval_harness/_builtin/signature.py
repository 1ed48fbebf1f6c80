"""Signatures in sacrebleu's form."""

from collections.abc import Sequence
from typing import Any

from mt_eval_harness.metrics import Segment


def sacrebleu_signature(metric: Any, segments: Sequence[Segment]) -> str:
    counts = {len(segment.references) for segment in segments}
    metric.num_refs = counts.pop() if len(counts) == 1 else -1
    return str(metric.get_signature())
