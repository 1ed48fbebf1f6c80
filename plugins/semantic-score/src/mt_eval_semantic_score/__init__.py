"""A score of meaning kept, for languages that neural metrics do not know."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_semantic_score.metric import SemanticScore


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    return {"semantic_score": SemanticScore}
