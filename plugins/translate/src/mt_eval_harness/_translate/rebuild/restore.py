"""From a log back to the config of its pipeline. A log is data: nothing here runs its code."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness._log.model import Head, Layer, RunLog
from mt_eval_harness._log.sources import locate, located, settings_of
from mt_eval_harness._plugins.loading import with_file
from mt_eval_harness.config import RunConfig


def config_of(log: RunLog, changes: Mapping[str, Any]) -> RunConfig:
    """The run's own settings, with its files where they now are and the `changes` on top."""
    stored = log.config
    settings = settings_of(log) | {"model": _model(log)}
    settings["method"] = _spec(log, stored.method or log.pipeline[0].name)
    settings["stages"] = [_spec(log, spec) for spec in stored.stages]
    options = {name: relocated(log, given) for name, given in stored.options.items()}
    for layer in log.pipeline:
        given = options.get(layer.name, {})
        options[layer.name] = {k: v for k, v in given.items() if not was_for_that_run(layer, k, v)}
    for name, given in changes.get("options", {}).items():
        options[name] = options.get(name, {}) | dict(given)
    return RunConfig(**{**settings, **changes, "options": options})


def was_for_that_run(layer: Layer, key: str, value: Any) -> bool:
    """Caps, time limits and the leave to train on its text were that run's alone."""
    is_own = type(value) in (int, float) or key == "allow_training"
    return key in layer.outside_fingerprint and is_own


def _model(log: RunLog) -> str | None:
    """A short name is resolved once and for all; a folder is looked for."""
    given = log.config.model
    if folder := given and locate(log, given):
        return str(folder)
    names = log.model or "", log.asked_model or ""  # the first may be of several that answered
    return next((name for name in names if "/" in name and " + " not in name), given)


def _spec(log: RunLog, spec: str) -> str:
    return with_file(spec, lambda file: located(log, file))


def relocated(log: Head, value: Any) -> Any:
    """An option's stored value, with each of the run's files in it where that file is now."""
    if isinstance(value, list):
        return [relocated(log, item) for item in value]
    if isinstance(value, dict):
        return {key: relocated(log, item) for key, item in value.items()}
    if isinstance(value, str) and any(value == resource.path for resource in log.resources):
        return located(log, value)
    return value


def endpoints(
    layer: Layer, options: Mapping[str, Any], places: Sequence[str], files: set[str]
) -> Iterator[str]:
    """Text among a sending component's options may name its server, or the key to send."""
    chosen = []
    for key, value in options.items():
        if isinstance(value, str) and value not in files:
            is_address = "://" in value or any(value in place for place in places)
            if is_address or (places and key in layer.outside_fingerprint):
                chosen.append(f"{key}={value}")
    if chosen:
        yield f"has {layer.name} send text with {', '.join(chosen)}"
