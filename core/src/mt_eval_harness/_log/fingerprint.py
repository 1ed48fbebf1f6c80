"""The fingerprint: a hash of all that decides a run's scores, and of nothing else."""

from collections.abc import Sequence
from typing import Any

from mt_eval_harness._log.model import Facts, Fingerprint, Layer, RunLog
from mt_eval_harness._log.store import is_as_written
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value
from mt_eval_harness.language import language_code


def fingerprint(facts: Facts, chosen: Sequence[int], spelling: str) -> Fingerprint:
    """`chosen` are the entries' places in the corpus. No output or score is needed."""
    corpus, config, own = facts.corpus, facts.config, facts.pipeline[0].fingerprint
    sampling = {"temperature": config.temperature, "batch_size": config.batch_size}
    components = {
        "corpus": corpus.hash,
        "ids": "all" if len(chosen) == corpus.entry_count else hash_value(chosen),
        "source_locale": corpus.source_locale and language_code(corpus.source_locale),
        "target_locale": corpus.target_locale and language_code(corpus.target_locale),
        "normalize": config.normalize,
        "spelling": {"rules": spelling, "folded": config.fold_spelling},
        "model": facts.model,
        "sampling": sampling | ({"folds": config.folds} if config.folds else {}),
        "prompt": own.get("prompt") if isinstance(own, dict) else None,
        "pipeline": [_of_layer(layer) for layer in facts.pipeline],
        "resources": sorted(map(list, {(r.role, r.hash) for r in facts.resources})),
    }
    return Fingerprint(hash_value(components), components)


def _of_layer(layer: Layer) -> dict[str, Any]:
    behind = {"code": layer.code, "files": sorted(layer.files.values())}
    return {key: value for key, value in behind.items() if value} | {
        "name": layer.name,
        "version": layer.version,
        "fingerprint": layer.fingerprint,
        "options": {k: v for k, v in layer.options.items() if k not in layer.outside_fingerprint},
    }


def holds(log: RunLog) -> bool:
    chosen = [entry.index for entry in log.entries]
    return log.fingerprint == fingerprint(log, chosen, log.scoring.spelling)


def require_sound(log: RunLog, allow_partial: bool = False) -> None:
    changed = f"{log.name} was changed after it was written"
    if not is_as_written(log):
        raise InputError(
            f"{changed}: its integrity check shows that it was edited. Give the original."
        )
    if not holds(log):
        raise InputError(
            f"{changed}: its fingerprint does not match its settings. Give the original."
        )
    if log.status == "failed" and not allow_partial:
        raise InputError(f"{log.name} is of a run in which every entry failed. Run it again.")
    if log.status != "complete" and not allow_partial:
        raise InputError(f"{log.name} is of a partial run. Finish it, and give the new log.")
