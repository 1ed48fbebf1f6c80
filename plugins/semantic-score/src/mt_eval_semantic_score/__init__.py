"""A score of meaning kept, for languages that neural metrics do not know."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_semantic_score.metric import SemanticScore

    return {"semantic_score": SemanticScore}
