"""The stages `refine` and `draft`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_stages() -> dict[str, Any]:
    from mt_eval_refine.draft import Draft
    from mt_eval_refine.stage import Refine

    return {"refine": Refine, "draft": Draft}
