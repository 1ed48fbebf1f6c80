"""The files behind a log: where they are now, and the terms that its text has from them."""

import os
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._log.model import Head, RunLog
from mt_eval_harness._terms import marked_text, stated_terms
from mt_eval_harness.config import RunConfig, Sharing, each_file
from mt_eval_harness.sharing import strictest


def working_folder(log: Head) -> Path:
    """Where the run was made, if its log has not moved since."""
    return Path(os.path.normpath(Path(log.name).parent.absolute() / log.config.working_folder))


def locate(log: Head, path: str | Path) -> Path | None:
    """Where it was, or from here, or beside the log."""
    beside = Path(log.name).with_name(Path(path).name or "_")
    places = Path(os.path.normpath(working_folder(log) / path)), Path(path), beside
    return next((place for place in places if place.exists()), None)


def located(log: Head, path: str | Path) -> str:
    """The same, but as the log has it if it is nowhere: it may be a name."""
    return str(locate(log, path) or path)


def settings_of(log: Head) -> dict[str, Any]:
    """The run's own, as RunConfig takes them, with its files where they are now."""
    config, fields = log.config, attrs.fields(RunConfig)
    settings = {field.name: getattr(config, field.name) for field in fields}
    settings |= {
        name: located(log, settings[name]) for name in ("fst", "dictionary") if settings[name]
    }
    for name in ("train", "train_reference_file"):
        settings[name] = [located(log, path) for path in each_file(settings[name])]
    companion = [resource.name for resource in log.resources if resource.role == "train"]
    return settings | {
        "train": settings["train"] or companion,
        "cache_dir": locate(log, config.cache_dir) or fields.cache_dir.default,
        "temperature": config.temperature or 0.0,
    }


def terms_of_log(log: RunLog, withheld: bool = True) -> Sharing:
    """As they were, or stricter if a file has been marked since.

    Without `withheld`, entries that a speaker keeps from being shared do not count.
    """
    config, resources = log.config, log.resources
    # What has no path came with a plugin, and is under terms only if it says so.
    terms = [log.corpus.sharing, *(r.sharing for r in resources if r.path or r.sharing)]
    names = config.corpus_path, config.source_file, *config.reference_files
    files = [locate(log, name) for name in (*names, *(r.path for r in resources)) if name]
    now = [stated_terms(file, {}).sharing for file in files if file]
    if "local-only" in (*terms, *now) or (
        (known := marked_text()) and known.is_log_marked(log, withheld)
    ):
        return "local-only"
    return strictest([*terms, *filter(None, now)])


def is_local(log: RunLog) -> bool:
    return terms_of_log(log) == "local-only"
