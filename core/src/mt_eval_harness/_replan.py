"""From a log back to the setting of its run. A log is data: nothing here runs its code."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness import _typed
from mt_eval_harness._components import is_ready
from mt_eval_harness._differences import same_option
from mt_eval_harness._registry import Component, Registry
from mt_eval_harness._rescore import corpus_of
from mt_eval_harness._setting import Setting
from mt_eval_harness._stored_config import READING_FIELDS, locate, pipeline_resources, relocated
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file

Log = Mapping[str, Any]

_COPIED = (
    *READING_FIELDS,
    *("temperature", "batch_size", "concurrency", "normalize", "vouch_local", "cache"),
)
_FILES = ("fst", "dictionary", "train", "train_reference_file")


def setting_of(log: Log, changes: Mapping[str, Any], registry: Registry) -> Setting:
    """The run's own settings, with its files where they now are and the user's `changes` on top."""
    stored, used = log["config"], {r["role"]: r for r in pipeline_resources(log)}
    settings = {name: stored[name] for name in _COPIED if name in stored}
    for name in _FILES:
        if name.partition("_")[0] in used and stored.get(name):
            settings[name] = _found(log, stored[name])
    if "train" in used and not stored.get("train"):
        settings["train"] = used["train"]["name"]  # the corpus's companion
    if model := stored.get("model"):
        # A short name is resolved once and for all; a folder is looked for.
        resolved = log["model"] if "/" in (log["model"] or "") else model
        settings["model"] = str(locate(log, model) or resolved)
    elif "/" in (log["model"] or ""):
        settings["model"] = log["model"]
    if cache := stored.get("cache_dir") and locate(log, stored["cache_dir"]):
        settings["cache_dir"] = cache
    specs = [
        _spec(log, spec)
        for spec in (stored.get("method") or log["pipeline"][0]["name"], *stored.get("stages", ()))
    ]
    settings |= {"method": specs[0], "stages": specs[1:]}
    options = {layer["name"]: _options(log, layer) for layer in log["pipeline"]}
    for name, given in changes.get("options", {}).items():
        if name not in options:
            raise InputError(
                f"Options were given for '{name}', which is not in the log's pipeline."
            )
        options[name] |= given
    config = RunConfig(**{**settings, **changes, "options": options})
    setting = Setting(config, attrs.evolve(corpus_of(log), entries=()), registry)
    setting.supplies.dropped_before = {role: r.get("dropped", []) for role, r in used.items()}
    return setting


def _found(log: Log, path: str) -> str:
    return str(locate(log, path) or path)


def _spec(log: Log, spec: str) -> str:
    file, _, name = spec.rpartition(":")
    return f"{_found(log, file)}:{name}" if file.endswith(".py") else spec


def _options(log: Log, layer: Mapping[str, Any]) -> dict[str, Any]:
    given = log["config"]["options"].get(layer["name"], {})
    return {key: relocated(log, v) for key, v in given.items() if not _is_cap(layer, key, v)}


def _is_cap(layer: Mapping[str, Any], key: str, value: Any) -> bool:
    """Caps and time limits, which are numbers outside the fingerprint, were that run's alone."""
    return key in layer["outside_fingerprint"] and type(value) in (int, float)


def unstated_options(log: Log, layer: Mapping[str, Any], component: Component) -> dict[str, Any]:
    """Values that the run had without being given them, and that are not the defaults now.

    A newer version may have other defaults, and an object came with options of its own.
    """
    if is_ready(component.target):
        return {}
    was_object = bool(log.get("cannot_rebuild")) and layer is log["pipeline"][0]
    found = {}
    for field in _typed.fields(component.options_class):
        key, value = field.name, layer["options"].get(field.name)
        if key not in layer["options"] or _is_cap(layer, key, value):
            continue
        if key in layer["outside_fingerprint"] and not was_object:
            continue
        if not same_option(value, _typed.default(field)):
            found[field.alias or key] = relocated(log, value)
    return found


def checked_files(log: Log, setting: Setting) -> dict[str, Path | None]:
    """Where each of the pipeline's resources is, once it is known to be unchanged."""
    files: dict[str, Path | None] = {}
    for resource in pipeline_resources(log):
        role = resource["role"]
        if role == "hypotheses":
            continue
        owner, _, key = role.partition(".")
        if key:
            option = key.partition(".")[0]
            given = _file_in(setting.config.options.get(owner, {}).get(option), option, key)
            given = given or _found(log, resource["path"] or "")
            flag = f"--set {role}=FILE" if key == option else f"--set {owner}.{option}=JSON"
        else:
            given, flag = getattr(setting.config, role), f"--{role} FILE"
        path = (
            Path(given).expanduser()
            if given and (resource["path"] or Path(given).exists())
            else None
        )
        if path and not path.exists():
            raise InputError(
                f"The run used {resource['name']}, which is not at {path}. Give {flag}."
            )
        if _hash_now(role, path, setting, flag) != resource["hash"]:
            raise InputError(
                f"{path or resource['name']} has changed since the run: its hash differs. Give the "
                f"file that was measured with {flag}, or run again."
            )
        files[role] = path
    return files


def _file_in(value: Any, option: str, place: str) -> Any:
    """The file at that place in an option, which `--set` may have given as JSON or as one item."""
    if isinstance(value, str) and place != option and value.startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    file = value if isinstance(value, str) else _typed.leaves(value, option).get(place)
    return file if isinstance(file, str | Path) else None


def _hash_now(role: str, path: Path | None, setting: Setting, flag: str) -> str:
    user = setting.config.method or ""
    if role == "dictionary":
        setting.supplies.dictionary(user, may_see_references=True)
    elif role == "train":
        setting.supplies.training_pairs(user, None)
    elif found := path or (setting.target and setting.target.find_fst()):
        return hash_file(found)
    else:
        raise InputError(f"The run used an analyser that is not installed here. Give {flag}.")
    return str(next(r["hash"] for r in setting.resources.records() if r["role"] == role))
