"""Running a method over a corpus."""

from typing import Any

from mt_eval_harness._run import Run
from mt_eval_harness.config import RunConfig

__all__ = ["execute_run"]


async def execute_run(config: RunConfig, method: object = None) -> dict[str, Any]:
    """Translate, score and write the run log. Returns the log, with its `log_path` added.

    `method` is any object with `async translate(entries, config)`; without one, the config names
    it. Bad input raises `InputError` before any work. Cancelling leaves a partial log on disk.
    """
    return await Run(config, method).execute()
