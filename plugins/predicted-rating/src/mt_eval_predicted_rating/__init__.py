"""An estimate of how people would rate a translation."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_predicted_rating.metric import PredictedRating

    return {"predicted_rating": PredictedRating}
