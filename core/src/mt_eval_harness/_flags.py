"""RunConfig's fields as the flags of a command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import attrs
import click

from mt_eval_harness._convert import option_types
from mt_eval_harness.config import RunConfig

Command = TypeVar("Command", bound=Callable[..., Any])


def comma_list(ctx: click.Context, param: click.Parameter, value: str | None) -> list[str] | None:
    if value is None:
        return None
    if not (items := [item.strip() for item in value.split(",") if item.strip()]):
        raise click.BadParameter("give one or more values, with commas between them.")
    return items


FILE = click.Path(path_type=Path)


class SettingOption(click.Option):
    """One that stands for a field, under that field's name. It is None or () unless it is given."""


def setting_options(*names: str, **other_help: str) -> Callable[[Command], Command]:
    """Give a command the flags of those fields, with their usual help or with another."""
    fields = {field.name: field for field in option_types.fields(RunConfig)}

    def decorate(command: Command) -> Command:
        for name in reversed([*names, *other_help]):
            command = _option(fields[name], other_help.get(name))(command)
        return command

    return decorate


def _option(field: "attrs.Attribute[Any]", help_: str | None) -> Callable[[Command], Command]:
    words, kind = field.metadata["flag"].split(), option_types.type_name(field.type)
    metavar = next((word for word in words if word[0].isupper()), None)
    text = (help_ or field.metadata["help"]) + " Repeatable." * ("..." in words)
    details: dict[str, Any] = {"metavar": metavar, "help": text, "default": None}
    if "..." in words:
        details |= {"multiple": True, "default": ()}
    if kind == "true|false":
        details["is_flag"] = True
    elif "," in (metavar or "") and (kind != "text" or field.name == "model"):
        details["callback"] = _conventions if field.name == "conventions" else comma_list
    elif "|" in kind:
        details["type"] = click.Choice(kind.split("|"))
    else:
        details["type"] = {"integer": int, "number": float}.get(kind, str if metavar else FILE)
    flags = (word for word in words if word[0] == "-")
    return click.option(*flags, field.name, cls=SettingOption, **details)


def _conventions(ctx: click.Context, param: click.Parameter, value: str | None) -> list[str] | None:
    return [] if value == "none" else comma_list(ctx, param, value)
