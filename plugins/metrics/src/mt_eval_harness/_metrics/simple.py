"""Exact match and TER."""

from collections.abc import Sequence
from typing import Any, Literal

import attrs

from mt_eval_harness._metrics.writing import writing
from mt_eval_harness.metrics import Segment, ratio
from mt_eval_harness.options import option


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

    @attrs.frozen
    class Options:
        tokenize: Literal["auto", "spaces", "asian", "char"] = option(
            "auto", "what counts as a word; auto goes by the script of the references"
        )

    def __init__(self, options: Options) -> None:
        self._tokenize: str = options.tokenize

    def _sacrebleu(self, segments: Sequence[Segment]) -> Any:
        from sacrebleu.metrics import TER

        if self._tokenize == "auto":
            self._tokenize = {"spaced": "spaces", "unspaced": "char"}.get(
                writing(segments), "asian"
            )
        is_asian = self._tokenize == "asian"
        return TER(normalized=is_asian, asian_support=is_asian)

    def signature(self, segments: Sequence[Segment]) -> str:
        signature = sacrebleu_signature(self._sacrebleu(segments), segments)
        return (
            signature.replace("tok:tercom", "tok:char") if self._tokenize == "char" else signature
        )

    def rows(self, segments: Sequence[Segment]) -> list[list[float]]:
        ter = self._sacrebleu(segments)
        cut = " ".join if self._tokenize == "char" else str
        results = (
            ter.sentence_score(cut(s.predicted), [*map(cut, s.references)]) for s in segments
        )
        return [[result.num_edits, result.ref_length] for result in results]

    @staticmethod
    def score(totals: Any) -> Any:
        return 100 * ratio(totals[0], totals[1])


def sacrebleu_signature(metric: Any, segments: Sequence[Segment]) -> str:
    counts = {len(segment.references) for segment in segments}
    metric.num_refs = counts.pop() if len(counts) == 1 else -1
    return str(metric.get_signature())
