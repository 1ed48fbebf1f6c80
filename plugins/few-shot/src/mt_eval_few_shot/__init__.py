"""The stage `few-shot`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_stages() -> dict[str, Any]:
    from mt_eval_few_shot.stage import FewShot

    return {"few-shot": FewShot}
