"""Running a method over a corpus."""

from collections.abc import Mapping
from typing import Any

from mt_eval_harness._rescore import against
from mt_eval_harness._run import Run
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus

__all__ = ["execute_run", "rescore"]


async def execute_run(config: RunConfig, method: object = None) -> dict[str, Any]:
    """Translate, score and write the run log. Returns the log, with its `log_path` added.

    `method` is any object with `async translate(entries, config)`; without one, the config names
    it. Bad input raises `InputError` before any work. Cancelling leaves a partial log on disk.
    """
    return await Run(config, method).execute()


def rescore(log: Mapping[str, Any], corpus: Corpus, **settings: Any) -> dict[str, Any]:
    """A new log: this one's outputs, scored against that corpus under these RunConfig settings.

    Nothing in the log's own config is used, and nothing is written.
    """
    return against(log, corpus, RunConfig(**settings))
