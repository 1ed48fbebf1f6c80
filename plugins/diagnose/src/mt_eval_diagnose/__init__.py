"""Where a run loses its points, and what to try next."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    from mt_eval_diagnose.command import diagnose

    return {"diagnose": diagnose}
