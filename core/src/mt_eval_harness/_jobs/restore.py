"""The one way from a log back to a config. A log is data: nothing here runs its code."""

from collections.abc import Mapping
from typing import Any

import attrs

from mt_eval_harness._base.decoding import codec
from mt_eval_harness._log.model import Layer, RunLog
from mt_eval_harness._log.paths import locate, located, relocated
from mt_eval_harness._plugins.loading import with_file
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError

FILES = ("fst", "dictionary", "train", "train_reference_file")
MORE_FILES = ("more_train", "more_train_reference_files")


def config_of(log: RunLog, changes: Mapping[str, Any]) -> RunConfig:
    """The run's own settings, with its files where they now are and the `changes` on top."""
    stored = log.config
    settings = {field.name: getattr(stored, field.name) for field in attrs.fields(RunConfig)}
    settings |= {name: located(log, settings[name]) for name in FILES if settings[name]}
    settings |= {name: [located(log, path) for path in settings[name]] for name in MORE_FILES}
    if not stored.train:  # the corpus's companion, if it used one
        settings["train"] = next((r.name for r in log.resources if r.role == "train"), None)
    settings["cache_dir"] = (
        locate(log, stored.cache_dir) or attrs.fields(RunConfig).cache_dir.default
    )
    settings["encoding"] = _known(stored.encoding)
    settings["model"], settings["temperature"] = _model(log), stored.temperature or 0.0
    settings["method"] = _spec(log, stored.method or log.pipeline[0].name)
    settings["stages"] = [_spec(log, spec) for spec in stored.stages]
    options = {name: relocated(log, given) for name, given in stored.options.items()}
    for layer in log.pipeline:
        given = options.get(layer.name, {})
        options[layer.name] = {k: v for k, v in given.items() if not is_cap(layer, k, v)}
    for name, given in changes.get("options", {}).items():
        options[name] = options.get(name, {}) | dict(given)
    return RunConfig(**{**settings, **changes, "options": options})


def is_cap(layer: Layer, key: str, value: Any) -> bool:
    """Caps, time limits and the leave to train on its text were that run's alone."""
    is_own = type(value) in (int, float) or key == "allow_training"
    return key in layer.outside_fingerprint and is_own


def _known(encoding: str | None) -> str | None:
    """Release 0.1.0 logged any name, and read the files as UTF-8 if it knew no such encoding."""
    try:
        codec(encoding or "utf-8")
    except InputError:
        return None
    return encoding


def _model(log: RunLog) -> str | None:
    """A short name is resolved once and for all; a folder is looked for."""
    given = log.config.model
    if folder := given and locate(log, given):
        return str(folder)
    names = log.model or "", log.asked_model or ""  # the first may be of several that answered
    return next((name for name in names if "/" in name and " + " not in name), given)


def _spec(log: RunLog, spec: str) -> str:
    return with_file(spec, lambda file: located(log, file))
