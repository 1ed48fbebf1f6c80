"""."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    return {}
