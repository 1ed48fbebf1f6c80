"""An estimate of how people would rate a translation."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_predicted_rating.metric import PredictedRating


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    return {"predicted_rating": PredictedRating}
