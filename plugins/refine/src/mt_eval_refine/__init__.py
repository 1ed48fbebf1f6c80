"""The stage `refine`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_refine.stage import Refine


@hookimpl
def mt_eval_stages() -> dict[str, Any]:
    return {"refine": Refine}
