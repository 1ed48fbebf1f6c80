"""The metric: 1 less a weighted sum of an output's faults."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from mt_eval_harness.context import Context
from mt_eval_harness.files import hash_value
from mt_eval_harness.metrics import Segment, ratio

_FEATURES = 1  # raise it with any change to them that moves a score


def rating(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return max(0.0, 1 - sum(weight * (1 - features[name]) for name, weight in weights.items()))


class PredictedRating:
    """An estimate of how people would rate the outputs, 0 to 1. Only on request."""

    label = "Predicted rating"
    explanation = (
        "An estimate of how people would rate the translations, from 0 to 1, learnt from ratings "
        "in other languages. No speaker gave it."
    )
    opt_in = True
    vectorized = True
    sends_to = ()

    def __init__(self, context: Context) -> None:
        from mt_eval_predicted_rating.features import Features

        references = sorted(set(context.references()))
        self._features = Features(references)
        self._weights = json.loads((files(__package__) / "weights.json").read_bytes())["weights"]
        self.signature = (
            f"features:{_FEATURES}|weights:{hash_value(self._weights)[:8]}"
            f"|vocabulary:{hash_value(references)[:8]}"
        )

    def rows(self, segments: Sequence[Segment]) -> list[list[float]]:
        """The rating against the best reference, and 1."""
        return [[self._best(segment), 1] for segment in segments]

    @staticmethod
    def score(totals: Any) -> Any:
        return ratio(totals[0], totals[1])

    def _best(self, segment: Segment) -> float:
        if not segment.predicted.strip():
            return 0.0
        found = (
            self._features.of(segment.source, r, segment.predicted) for r in segment.references
        )
        return max(rating(features, self._weights) for features in found)
