"""A run's corpus and config as its log holds them, with every path relative."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness import _typed
from mt_eval_harness._setting import Setting
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus
from mt_eval_harness.files import relative

PATH_FIELDS = tuple(f.name for f in _typed.fields(RunConfig) if "Path" in str(f.type))
READING_FIELDS = ("source_field", "target_field", "encoding", "sheet", "delimiter", "header")
"""The settings that a run's other files were read under, and must be read under again."""


def corpus_record(corpus: Corpus) -> dict[str, Any]:
    return {
        "id": corpus.id,
        "version": corpus.version,
        "hash": corpus.content_hash(),
        "source_hash": corpus.source_hash(),
        "entry_count": len(corpus.entries),
        "source_locale": corpus.source_locale,
        "target_locale": corpus.target_locale,
        "source_script": corpus.source_script,
        "target_script": corpus.target_script,
        "license": corpus.license,
        "sharing": corpus.sharing or "no-training",
        "credit": corpus.credit,
    }


def stored_config(setting: Setting) -> dict[str, Any]:
    config: dict[str, Any] = _typed.plain(setting.config)
    for name in PATH_FIELDS:
        value = config[name]
        config[name] = (
            [relative(v) for v in value] if isinstance(value, list) else value and relative(value)
        )
    config["method"] = config["method"] and _spec(config["method"])
    if config["model"] and Path(config["model"]).expanduser().is_absolute():
        config["model"] = relative(config["model"])
    config["stages"] = [_spec(stage) for stage in config["stages"]]
    config["options"] = {
        owner: {key: _typed.plain(getattr(options, key, None), relative) for key in given}
        for owner, given in setting.config.options.items()
        if (options := setting.options.get(owner))
    }
    config["working_folder"] = relative(Path.cwd(), Path(setting.config.output_dir).expanduser())
    scrubbed: dict[str, Any] = setting.secrets.scrub(config)
    return scrubbed


def pipeline_resources(log: Mapping[str, Any]) -> list[dict[str, Any]]:
    names = {layer["name"] for layer in log["pipeline"]}
    return [resource for resource in log["resources"] if names & set(resource["used_by"])]


def working_folder(log: Mapping[str, Any]) -> Path:
    """Where the run was made, if its log has not moved since."""
    folder = Path(log.get("log_path", "log")).parent.absolute()
    return Path(os.path.normpath(folder / log["config"]["working_folder"]))


def locate(log: Mapping[str, Any], path: str) -> Path | None:
    """A file that the log names: where it was, or from here, or beside the log."""
    beside = Path(log.get("log_path", "log")).with_name(Path(path).name or "_")
    places = Path(os.path.normpath(working_folder(log) / path)), Path(path), beside
    return next((place for place in places if place.exists()), None)


def relocated(log: Mapping[str, Any], value: Any) -> Any:
    """An option's stored value, with each of the run's files in it where that file is now."""
    if isinstance(value, list):
        return [relocated(log, item) for item in value]
    if isinstance(value, dict):
        return {key: relocated(log, item) for key, item in value.items()}
    if isinstance(value, str) and any(value == resource["path"] for resource in log["resources"]):
        return str(locate(log, value) or value)
    return value


def _spec(spec: str) -> str:
    file, _, name = spec.rpartition(":")
    return f"{relative(file)}:{name}" if file.endswith(".py") else spec
