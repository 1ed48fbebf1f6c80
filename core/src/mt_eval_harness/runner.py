"""Running a method over a corpus."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mt_eval_harness._corpora.corpus import Corpus, Pin
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness._plugins.scripts import end_loading
from mt_eval_harness._running.given import check_files_are_used
from mt_eval_harness._running.run import Run
from mt_eval_harness._running.runs import Runs
from mt_eval_harness._settings import ConfigReader, Settings
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError

__all__ = ["ConfigReader", "Runs", "Settings", "execute_run", "plan_runs", "score_outputs"]


async def execute_run(
    config: RunConfig, method: object = None, *, resume: bool = False
) -> dict[str, Any]:
    """Translate, score and write the run log. Returns the log, with its `log_path` added.

    `method` is any object with `async translate(entries, config)`; without one, the config names
    it. Bad input raises `InputError` before any work. Cancelling leaves a partial log on disk.

    A run takes up what a stopped one had finished. With a `method` it does so only if `resume` is
    true, because no fingerprint shows whether the object was given the same arguments.
    """
    end_loading(method)
    run = Run(Session(), config, ThreadPoolExecutor(1), method)
    check_files_are_used(run.inputs)
    return await run.execute(lambda done: None, config.cache and (resume or method is None))


def plan_runs(
    configs: Iterable[RunConfig],
    *,
    earlier: Sequence[str | Path] = (),
    preview: bool = False,
    prices: bool = False,
) -> list[dict[str, Any] | InputError]:
    """For each config: what `Runs` would do with it, or why it would refuse it.

    `earlier` is as for `Runs`. docs/reference/running.md lists a plan's keys.
    """
    return list(kept_registry().helper("plans", "plan_runs")(configs, earlier, preview, prices))


def score_outputs(
    outputs: Sequence[str | None],
    corpus: Corpus,
    *,
    literal: bool = False,
    pins: Mapping[str, Pin] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """The parts of a log that follow from these outputs, with no method run and nothing written.

    There is one output for each entry, and None for one that failed. Every entry needs a
    reference. `settings` are RunConfig's, such as `metrics` and `fst`. If `literal`, invisible
    signs count as letters, and repeated rows as new evidence. `pins` are by role.
    """
    helper = kept_registry().helper("score-outputs", "score_outputs")
    return dict(helper(outputs, corpus, literal, pins, settings))
