"""`mt-eval list`."""

from types import SimpleNamespace
from typing import Any

import attrs
import click

from mt_eval_harness._cli.pluggable import PluggableGroup, json_option, registry
from mt_eval_harness._convert import option_types
from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._plugins.registry import KINDS, Component
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, echo_json, warn, wrapped

_MOST_NAMED = 15


@click.group("list", cls=PluggableGroup)
def list_group() -> None:
    """Show what is installed, or the runs so far.

    \b
    Example:
      mt-eval list methods
    """


@list_group.command()
@json_option
@click.pass_context
def plugins(ctx: click.Context, as_json: bool) -> None:
    """The installed plugins, with what each offers or why it failed to load.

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
    else:
        for row in rows:
            _print_plugin(row)
    for problem in registry(ctx).problems:
        warn(problem)


def _print_plugin(row: dict[str, Any]) -> None:
    echo(f"{row['name']}  ({row['distribution']} {row['version']})")
    for kind in filter(row.get, KINDS):
        names = ", ".join(row[kind]) if len(row[kind]) <= _MOST_NAMED else len(row[kind])
        echo(wrapped(f"{kind}: {names}", "    ", "      "))
    if row["error"]:
        echo(f"    ERROR: {row['error']}")


_ABOUT = {
    "methods": "The methods that --method takes, with their options.",
    "stages": "The stages that --with takes, with their options.",
    "metrics": "The metrics that --metrics takes, with their options.",
    "exporters": "What `mt-eval export` can write, with the options.",
    "languages": "The languages that have a profile, and their analysers.",
    "formats": "The formats that plugins add for corpora, dictionaries and outputs.",
    "documents": "The kinds of file whose structure `mt-eval translate` keeps.",
    "recipes": "What `mt-eval try` tries.",
    "importers": "The other tools whose logs can be read.",
}


def _add_listing(kind: str, about: str) -> None:
    @list_group.command(kind, help=f"{about}\n\n\b\nExample:\n  mt-eval list {kind}")
    @json_option
    @click.pass_context
    def command(ctx: click.Context, as_json: bool) -> None:
        rows = [_described(component) for component in registry(ctx).all(kind)]
        if as_json:
            echo_json(rows)
        elif not rows:
            echo(f"No installed plugin offers {kind}.")
        else:
            for n, row in enumerate(rows):
                _print(row, [option for earlier in rows[:n] for option in earlier["options"]])
        for problem in registry(ctx).problems:
            warn(problem)


for _kind, _about in _ABOUT.items():
    _add_listing(_kind, _about)


def _described(component: Component) -> dict[str, Any]:
    if component.kind == "languages" and callable(component.factory):
        try:
            component = attrs.evolve(component, factory=component.factory())
        except InputError as error:
            broken = SimpleNamespace(description=f"ERROR: {error}")
            component = attrs.evolve(component, factory=broken)
    return component.about() | {
        "options": [
            {
                "name": field.alias,
                "type": option_types.type_name(field.type),
                "default": _default(field),
                "required": field.default is attrs.NOTHING,
                "flag": field.metadata.get("flag"),
                "help": field.metadata.get("help"),
            }
            for field in option_types.fields(component.options_class)
        ],
    }


def _default(field: "attrs.Attribute[Any]") -> Any:
    default = option_types.default(field)
    return None if default is attrs.NOTHING else to_json_value(default)


def _print(row: dict[str, Any], shown: list[dict[str, Any]]) -> None:
    echo(f"{row['name']}  ({row['distribution']})")
    if row["description"]:
        echo(wrapped(row["description"], "    ", "    "))
    latest = {option["name"]: option for option in shown}
    repeated = [option for option in row["options"] if latest.get(option["name"]) == option]
    for option in (option for option in row["options"] if option not in repeated):
        default = {"None": "none", "": "none", "True": "true", "False": "false"}.get(
            str(option["default"]), option["default"]
        )
        facts = [option["type"], "required" if option["required"] else f"default {default}"]
        facts += [f"or {option['flag']}"] if option["flag"] else []
        text = f"{option['name']} ({'; '.join(facts)})"
        echo(wrapped(f"{text}: {option['help']}" if option["help"] else text, "    - ", "      "))
    if repeated:
        names = ", ".join(option["name"] for option in repeated)
        echo(wrapped(f"as above: {names}", "    - ", "      "))
    echo()
