"""`--config FILE.toml`: the flags of `run`, in a file."""

import tomllib
from pathlib import Path
from typing import Any

import click

from mt_eval_harness import _typed
from mt_eval_harness._cli.pluggable import registry
from mt_eval_harness._messages import choices
from mt_eval_harness._registry import KINDS
from mt_eval_harness._stored_config import PATH_FIELDS
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text

_SEVERAL = ("model", "hypotheses")  # each value is a run of its own


def read_config(path: Path, ctx: click.Context) -> dict[str, Any]:
    """Settings by RunConfig's names. A key may also be a flag's name; paths are from the file."""
    try:
        document = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Fix it there.") from None
    types = {field.name: field.type for field in _typed.fields(RunConfig)}
    names = {name: name for name in types} | {"set": "options"}
    for param in ctx.command.params:
        if param.name in types:
            names |= {flag.lstrip("-").replace("-", "_"): param.name for flag in param.opts}
    settings: dict[str, Any] = {}
    for key, value in document.items():
        if (name := names.get(key.replace("-", "_"))) is None:
            raise InputError(
                f"{path}: there is no setting '{key}'. {choices(key, types)} "
                "A component's options go under [options.NAME]."
            )
        if name in ("model", "ids", "metrics") and isinstance(value, str):
            value = [part.strip() for part in value.split(",")]
        value = _typed.convert(
            value, list[str] if name in _SEVERAL else types[name], f"{path}: {key}"
        )
        if name in (*PATH_FIELDS, "method", "stages"):
            value = _from(path.parent, value, only_if_there=name != "output_dir")
        settings[name] = value
    for component in (part for kind in KINDS for part in registry(ctx).all(kind)):
        given = settings.get("options", {}).get(component.name, {})
        for field in _typed.fields(component.options_class):
            if field.name in given and "file" in _typed.type_name(field.type):
                given[field.name] = _from(path.parent, given[field.name], only_if_there=True)
    return settings


def _from(folder: Path, value: Any, only_if_there: bool) -> Any:
    """The path from that folder. What is not there may be a name, and is left as it is."""
    if isinstance(value, list | tuple):
        return [_from(folder, item, only_if_there) for item in value]
    if not isinstance(value, str) or value.startswith("~"):
        return value
    there = (
        (folder / value.partition(".py:")[0]).with_suffix(".py")
        if ".py:" in value
        else folder / value
    )
    return str(folder / value) if there.exists() or not only_if_there else value
