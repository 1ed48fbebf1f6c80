"""Running a method over a corpus."""

from collections.abc import Sequence
from typing import Any

from mt_eval_harness import _components, _typed
from mt_eval_harness._registry import Registry
from mt_eval_harness._run import Run
from mt_eval_harness._scoring.scorer import Scorer
from mt_eval_harness._setting import Setting
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import nfc

__all__ = ["execute_run", "score_outputs"]


async def execute_run(config: RunConfig, method: object = None) -> dict[str, Any]:
    """Translate, score and write the run log. Returns the log, with its `log_path` added.

    `method` is any object with `async translate(entries, config)`; without one, the config names
    it. Bad input raises `InputError` before any work. Cancelling leaves a partial log on disk.
    """
    _components.end_loading(method)
    return await Run(config, method).execute()


def score_outputs(outputs: Sequence[str | None], corpus: Corpus, **settings: Any) -> dict[str, Any]:
    """The parts of a log that follow from these outputs, with no method run and nothing written.

    There is one output for each entry, and None for one that failed. Every entry needs a
    reference. `settings` are RunConfig's, such as `metrics` and `fst`.
    """
    if (
        not outputs
        or len(outputs) != len(corpus.entries)
        or not all(e.references for e in corpus.entries)
    ):
        raise InputError(f"Give one output, and a reference, for each entry of {corpus.id}.")
    config = RunConfig(**settings)
    setting = Setting(config, corpus, Registry())
    entries = [
        {"id": entry.id, "source": entry.source, "references": list(entry.references)}
        | {"predicted": nfc(output or "") if config.normalize else output or ""}
        | {"error": "failed" if output is None else None, "extra": _typed.plain(entry.extra)}
        for entry, output in zip(corpus.entries, outputs, strict=True)
    ]
    scored = Scorer(setting).score(entries, ())
    return scored | {
        "config": {"normalize": config.normalize, "fold_spelling": config.fold_spelling},
        "resources": setting.resources.records(),
        "warnings": setting.warnings,
        "entries": entries,
    }
