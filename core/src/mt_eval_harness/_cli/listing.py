"""`mt-eval list`."""

from types import SimpleNamespace
from typing import Any

import attrs
import click

from mt_eval_harness import _typed
from mt_eval_harness._cli.pluggable import PluggableGroup, json_option, registry
from mt_eval_harness._registry import KINDS, Component
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, echo_json, warn, wrapped


@click.group("list", cls=PluggableGroup)
def list_group() -> None:
    """Show what is installed.

    \b
    Example:
      mt-eval list methods
    """


@list_group.command(short_help="Each plugin's distribution, version and offer, or its error.")
@json_option
@click.pass_context
def plugins(ctx: click.Context, as_json: bool) -> None:
    """Each plugin's distribution, version and offer, or its error.

    \b
    Example:
      mt-eval list plugins --json
    """
    rows: list[dict[str, Any]] = [
        {"name": plugin.name, "distribution": plugin.distribution, "version": plugin.version}
        | {kind: [c.name for c in plugin.components if c.kind == kind] for kind in KINDS}
        | {"error": plugin.error}
        for plugin in registry(ctx).plugins
    ]
    if as_json:
        echo_json(rows)
    for row in () if as_json else rows:
        echo(f"{row['name']}  ({row['distribution']} {row['version']})")
        for kind in filter(row.get, KINDS):
            echo(wrapped(f"{kind}: {', '.join(row[kind])}", "    ", "      "))
        if row["error"]:
            echo(f"    ERROR: {row['error']}")
    for problem in registry(ctx).problems:
        warn(problem)


def _add_listing(kind: str) -> None:
    about = f"The installed {kind}."

    @list_group.command(kind, help=f"{about}\n\n\b\nExample:\n  mt-eval list {kind}")
    @json_option
    @click.pass_context
    def command(ctx: click.Context, as_json: bool) -> None:
        rows = [_described(component) for component in registry(ctx).all(kind)]
        if as_json:
            echo_json(rows)
        elif not rows:
            echo(f"No installed plugin offers {kind}.")
        for row in () if as_json else rows:
            _print(row)
        for problem in registry(ctx).problems:
            warn(problem)


for _kind in KINDS:
    if _kind not in ("commands", "analysers"):
        _add_listing(_kind)


def _described(component: Component) -> dict[str, Any]:
    if component.kind == "languages" and callable(component.target):
        try:
            component = attrs.evolve(component, target=component.target())
        except InputError as error:
            component = attrs.evolve(
                component, target=SimpleNamespace(description=f"ERROR: {error}")
            )
    return {
        "name": component.name,
        "distribution": component.distribution,
        "version": component.version,
        "description": component.summary,
        "options": [
            {
                "name": field.alias,
                "type": _typed.type_name(field.type),
                "default": _default(field),
                "required": field.default is attrs.NOTHING,
                "flag": field.metadata.get("flag"),
                "help": field.metadata.get("help"),
            }
            for field in _typed.fields(component.options_class)
        ],
    }


def _default(field: "attrs.Attribute[Any]") -> Any:
    default = _typed.default(field)
    return None if default is attrs.NOTHING else _typed.plain(default)


def _print(row: dict[str, Any]) -> None:
    echo(f"{row['name']}  ({row['distribution']})")
    if row["description"]:
        echo(wrapped(row["description"], "    ", "    "))
    for option in row["options"]:
        default = {"None": "none", "True": "true", "False": "false"}.get(
            str(option["default"]), option["default"]
        )
        facts = [option["type"], "required" if option["required"] else f"default {default}"]
        facts += [f"or {option['flag']}"] if option["flag"] else []
        text = f"{option['name']} ({'; '.join(facts)})"
        echo(wrapped(f"{text}: {option['help']}" if option["help"] else text, "    - ", "      "))
    echo()
