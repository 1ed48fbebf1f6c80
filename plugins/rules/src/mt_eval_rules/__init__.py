"""The stage `rules`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_rules.stage import Rules


@hookimpl
def mt_eval_stages() -> dict[str, Any]:
    return {"rules": Rules}
