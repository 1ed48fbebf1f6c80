"""`mt-eval new`, which writes the package of a new plugin."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    from mt_eval_scaffold.command import new

    return {"new": new}
