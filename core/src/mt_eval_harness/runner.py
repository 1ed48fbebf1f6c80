"""Running a method over a corpus."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.config_reader import ConfigReader
from mt_eval_harness._jobs.running.given import check_files_are_used
from mt_eval_harness._jobs.running.plan import plan_runs
from mt_eval_harness._jobs.running.run import Run
from mt_eval_harness._jobs.running.runs import Runs
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.model import SCORING_RULES, LogEntry, Result
from mt_eval_harness._plugins.loading import end_loading
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import score
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import nfc

__all__ = ["ConfigReader", "Runs", "execute_run", "plan_runs", "score_outputs"]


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
    check_files_are_used(run.builder)
    return await run.execute(lambda done: None, config.cache and (resume or method is None))


def score_outputs(
    outputs: Sequence[str | None], corpus: Corpus, *, rules: int = SCORING_RULES, **settings: Any
) -> dict[str, Any]:
    """The parts of a log that follow from these outputs, with no method run and nothing written.

    There is one output for each entry, and None for one that failed. Every entry needs a
    reference. `settings` are RunConfig's, such as `metrics` and `fst`. `rules` are those of an
    earlier result's `scoring`, for scores that must stay comparable with it.
    """
    has_references = all(entry.references for entry in corpus.entries)
    if not (outputs and len(outputs) == len(corpus.entries) and has_references):
        raise InputError(f"Give one output, and a reference, for each entry of {corpus.id}.")
    config = RunConfig(**{"normalize": corpus.normalize, **settings})
    builder = Builder.start(Session(), config, corpus)
    entries = []
    for index, (entry, output) in enumerate(zip(corpus.entries, outputs, strict=True)):
        text = nfc(output or "") if config.normalize else output or ""
        result = Result(entry.id, text, "failed" if output is None else None)
        entries.append(LogEntry.of(index, entry, result))
    metrics = MetricSet(builder, rules=rules)
    scored: dict[str, Any] = unstructure(score(metrics, entries))
    return scored | {
        "config": {
            "normalize": config.normalize,
            "fold_spelling": config.fold_spelling,
            "conventions": metrics.conventions,
        },
        "resources": unstructure(builder.resources.ledger.resources),
        "warnings": unstructure(builder.warnings.items),
    }
