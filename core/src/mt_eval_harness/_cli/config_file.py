"""`--config FILE.toml`: the flags of `run`, in a file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mt_eval_harness._base import option_types
from mt_eval_harness._base.messages import choices
from mt_eval_harness._cli.flags import registry
from mt_eval_harness._jobs.build_log import PATH_FIELDS
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.registry import KINDS, Component
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_toml

_SEVERAL = ("model", "hypotheses")  # each value is a run of its own


def read_config(path: Path, ctx: click.Context) -> dict[str, Any]:
    """Settings by RunConfig's names. A key may also be a flag's name; paths are from the file."""
    document = read_toml(path)
    types = {field.name: field.type for field in option_types.fields(RunConfig)}
    names = {name: name for name in types} | {"set": "options"}
    for param in ctx.command.params:
        if param.name in types:
            flags = (*param.opts, *param.secondary_opts)
            names |= {flag.lstrip("-").replace("-", "_"): param.name for flag in flags}
    plugins = registry(ctx)
    settings: dict[str, Any] = {}
    for key, value in document.items():
        if (name := names.get(key.replace("-", "_"))) is None:
            raise InputError(
                f"{path}: there is no setting '{key}'. {choices(key, types)} "
                "A component's options go under [options.NAME]."
            )
        if name in ("model", "ids", "metrics") and isinstance(value, str):
            value = [part.strip() for part in value.split(",")]
        value = option_types.convert(
            value, list[str] if name in _SEVERAL else types[name], f"{path}: {key}"
        )
        if key.startswith(("no-", "no_")):
            value = not value
        elif name in PATH_FIELDS:
            value = _from(path.parent, value, lambda text: text not in plugins.names("corpora"))
        elif name in ("method", "stages"):
            value = _from(path.parent, value, lambda text: ".py:" in text)
        settings[name] = value
    installed = [part for kind in KINDS for part in plugins.all(kind)]
    for component in own_classes(settings, ctx) + installed:
        given = settings.get("options", {}).get(component.name, {})
        for field in option_types.fields(component.options_class):
            if field.name in given:
                given[field.name] = option_types.with_files(
                    given[field.name], field.type, lambda text: _from(path.parent, text, bool)
                )
    return settings


def own_classes(settings: dict[str, Any], ctx: click.Context) -> list[Component]:
    """The method and the stages that are named as FILE.py:CLASS or MODULE:CLASS."""
    specs = [
        ("methods", settings.get("method", "")),
        *(("stages", s) for s in settings.get("stages", ())),
    ]
    return [loading.find(registry(ctx), kind, spec) for kind, spec in specs if ":" in spec]


def _from(folder: Path, value: Any, is_path: Callable[[str], bool]) -> Any:
    if isinstance(value, list | tuple):
        return [_from(folder, item, is_path) for item in value]
    if isinstance(value, str) and is_path(value) and not value.startswith("~"):
        return str(folder / value)
    return value
