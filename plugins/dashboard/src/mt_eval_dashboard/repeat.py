"""How to repeat a run: its pipeline, its files and its command."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from mt_eval_harness.config import RunConfig

Log = Mapping[str, Any]

_FLAGS = {"corpus_path": "corpus", "reference_files": "reference-file", "stages": "with"}
_FLAGS |= {"more_train": "train", "more_train_reference_files": "train-reference-file"}
_COMMA_LISTS = ("ids", "metrics")
_LEFT_OUT = "…"


def recipe(log: Log, text: bool) -> dict[str, Any]:
    """Without `text`, ids and the values of options are left out unless they are numbers."""
    command: str | None = shlex.join(["mt-eval", "run", *_arguments(log["config"], text)])
    note = None
    if log.get("imported"):
        command, note = None, "Another tool made this run, so no command here repeats it."
    elif log["config"].get("hypotheses"):
        note = "The outputs were made elsewhere. This command only scores them."
    elif reason := log.get("cannot_rebuild"):
        command, note = None, "No command repeats this run" + (f": {reason}" if text else ".")
    if not text and _LEFT_OUT in str(command):
        note = f"{note or ''} Values that may hold text are shown as {_LEFT_OUT}".strip()
    return {
        "run_id": log["run_id"],
        "created": log["created"],
        "model": log["model"],
        "fingerprint": log["fingerprint"]["hash"],
        "pipeline": [[layer["name"], layer["version"]] for layer in log["pipeline"]],
        "files": [[file["role"], file["name"], file["hash"][:12]] for file in log["resources"]],
        "command": command,
        "note": note,
    }


def _arguments(config: Log, text: bool) -> Iterator[str]:
    defaults = RunConfig()
    for name in attrs.fields_dict(RunConfig):
        value, flag = config.get(name), _FLAGS.get(name, name.replace("_", "-"))
        if value in (None, getattr(defaults, name)) or name == "output_dir":
            continue
        if name == "options":
            for owner, options in value.items():
                for key, given in options.items():
                    yield from ("--set", f"{owner}.{key}={_option(given, text)}")
        elif isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif name in _COMMA_LISTS and isinstance(value, list):
            hidden = name == "ids" and not text and not all(str(v).isdecimal() for v in value)
            yield from (f"--{flag}", _LEFT_OUT if hidden else ",".join(map(str, value)))
        else:
            for item in value if isinstance(value, list) else [value]:
                yield from (f"--{flag}", str(item))


def _option(value: object, text: bool) -> str:
    if not text and not isinstance(value, int | float | None):
        return _LEFT_OUT
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
