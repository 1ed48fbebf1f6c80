"""The built-in components that need few lines."""

from collections.abc import Sequence
from typing import Any

from mt_eval_harness.metrics import Segment, ratio


class CopySource:
    """Returns the source unchanged: the floor that any method should beat."""

    sends_to = ()

    async def translate(
        self, entries: list[dict[str, Any]], config: object
    ) -> list[dict[str, Any]]:
        return [
            {"id": e["id"], "predicted": e["source"], "usage": {"cost_usd": 0}} for e in entries
        ]


class ExactMatch:
    """Share of outputs that equal a reference in everything but spacing, 0 to 1."""

    label = "Exact match"
    explanation = "The share of the translations that are exactly a reference, from 0 to 1."
    signature = "case:mixed|punct:yes|space:collapsed"
    vectorized = True
    compares_strings = True
    sends_to = ()

    def rows(self, segments: Sequence[Segment]) -> list[list[int]]:
        return [
            [s.predicted.split() in filter(None, map(str.split, s.references)), 1] for s in segments
        ]

    @staticmethod
    def score(totals: Any) -> Any:
        return ratio(totals[0], totals[1])


class Ter:
    """Word edits per 100 reference words; lower is better. Slow, so only on request."""

    label = "TER"
    explanation = "How many words in 100 must be changed to reach the reference. Lower is better."
    scale = 100
    higher_is_better = False
    opt_in = True
    vectorized = True
    compares_strings = True
    sends_to = ()

    def signature(self, segments: Sequence[Segment]) -> str:
        from sacrebleu.metrics import TER

        return sacrebleu_signature(TER(), segments)

    def rows(self, segments: Sequence[Segment]) -> list[list[float]]:
        from sacrebleu.metrics import TER

        ter = TER()
        results = (ter.sentence_score(s.predicted, s.references) for s in segments)
        return [[result.num_edits, result.ref_length] for result in results]

    @staticmethod
    def score(totals: Any) -> Any:
        return 100 * ratio(totals[0], totals[1])


def sacrebleu_signature(metric: Any, segments: Sequence[Segment]) -> str:
    counts = {len(segment.references) for segment in segments}
    metric.num_refs = counts.pop() if len(counts) == 1 else -1
    return str(metric.get_signature())
