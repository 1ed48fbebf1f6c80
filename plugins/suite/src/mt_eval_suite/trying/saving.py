"""The chosen recipe as a config file, which never replaces one that a person has edited."""

import itertools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, hash_value, read_text, relative, write_text
from mt_eval_harness.logs import RunLog
from mt_eval_harness.terminal import warn

_SEAL = "# Written by `mt-eval try`, which replaces this file only while it is unedited: "
_FILES = {"corpus", "source-file", "reference-file", "train", "train-reference-file"}
_FILES |= {"dictionary", "fst", "coaching-file", "cache-dir", "output-dir"}
_REDACTED = "[redacted]"


def save(table: Mapping[str, Any], log: RunLog, wanted: Path) -> Path:
    """Gives the file that it wrote: that one, or else the next name that is free."""
    numbered = (wanted.with_stem(f"{wanted.stem}-{n}") for n in itertools.count(2))
    path = next(own for own in itertools.chain([wanted], numbered) if _may_replace(own))
    if path != wanted:
        warn(f"{wanted} holds someone's own settings, and was left as it is.")
    body = tomli_w.dumps(_settings(table, log, path.parent))
    write_text(path, f"{_SEAL}{_seal(body)}\n{body}")
    return path


def _seal(body: str) -> str:
    return hash_value(body)[:12]


def _may_replace(path: Path) -> bool:
    if not os.path.lexists(path):
        return True
    try:
        first, _, body = read_text(path).partition("\n")
    except InputError:
        return False
    return first == _SEAL + _seal(body)


def _settings(table: Mapping[str, Any], log: RunLog, folder: Path) -> dict[str, Any]:
    """Only what that run took, with no key, and with its files as seen from the folder."""
    settings: dict[str, Any] = {"method": log.config.method or log.pipeline[0].name}
    taken = {
        f"{owner}.{key}": value
        for owner, own in log.config.options.items()
        for key, value in own.items()
    }
    files = {resource.path for resource in log.resources}
    options: dict[str, dict[str, Any]] = {}
    for key, value in table.items():
        owner, _, name = key.replace("-", "_").rpartition(".")
        owner = key[: len(owner)]
        if key in ("base-url", "coaching-file"):  # these are options of the method
            logged = taken.get(f"{log.pipeline[0].name}.{name}")
        else:
            logged = taken.get(f"{owner}.{name}") if owner else value
        if _REDACTED in str(logged):
            warn(f"{key} holds a key, so it was not saved. Give it again to each command.")
        elif logged is not None and owner:
            is_file = isinstance(logged, str) and logged in files
            options.setdefault(owner, {})[name] = _seen_from(folder, logged) if is_file else logged
        elif logged is not None:
            settings[key] = _seen_from(folder, value) if key in _FILES else value
    return settings | ({"options": options} if options else {})


def _seen_from(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_seen_from(folder, item) for item in value]
    if not (expanded(value).exists() or set(value) & set("*/")):  # the name of a corpus
        return value
    return relative(expanded(value).absolute(), folder)
