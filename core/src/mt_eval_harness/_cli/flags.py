"""The flags that several commands share, and the commands and flags that plugins add."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import attrs
import click

from mt_eval_harness._base import option_types
from mt_eval_harness._plugins.registry import Component, Registry
from mt_eval_harness.conventions import Convention
from mt_eval_harness.errors import InputError

OptionValues = dict[str, dict[str, Any]]


def registry(ctx: click.Context) -> Registry:
    """The plugins, loaded once for the whole command."""
    if "mt_eval.registry" not in ctx.meta:
        ctx.meta["mt_eval.registry"] = Registry()
    loaded: Registry = ctx.meta["mt_eval.registry"]
    return loaded


class PluggableGroup(click.Group):
    def _prefix(self, ctx: click.Context) -> str:
        return f"{self.name} " if ctx.parent else ""

    def list_commands(self, ctx: click.Context) -> list[str]:
        prefix = self._prefix(ctx)
        offered = [
            n.removeprefix(prefix) for n in registry(ctx).names("commands") if n.startswith(prefix)
        ]
        return list(dict.fromkeys([*self.commands, *(n for n in offered if " " not in n)]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        name = self._prefix(ctx) + cmd_name
        offered: list[click.Command] = [
            c.factory for c in registry(ctx).all("commands") if c.name == name
        ]
        return offered[0] if offered else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            plugins, name = registry(ctx), self._prefix(ctx) + args[0]
            if name in plugins.names("commands"):
                plugins.get("commands", name)  # refuses a name that two plugins offer
            elif plugins.problems:
                ctx.fail("\n".join([f"No such command '{args[0]}'.", *plugins.problems]))
        return super().resolve_command(ctx, args)


class PluggableCommand(click.Command):
    """Takes the flags that components of some kinds declare, as more ways to say `--set`."""

    def __init__(
        self,
        *args: Any,
        kinds: Iterable[str],
        headings: Mapping[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        """`headings` gives the flags that stand under each in the help, with spaces between."""
        super().__init__(*args, **kwargs)
        self._kinds, self._headings = tuple(kinds), headings or {}

    def sections(self, ctx: click.Context) -> dict[str, list[click.Parameter]]:
        left = {param.opts[-1]: param for param in self.get_params(ctx)}
        named = {
            heading: [left.pop(flag) for flag in flags.split() if flag in left]
            for heading, flags in self._headings.items()
        }
        return named | {"Other options" if named else "Options": list(left.values())}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, params in self.sections(ctx).items():
            with formatter.section(heading):
                formatter.write_dl([row for param in params if (row := param.get_help_record(ctx))])

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        own = super().get_params(ctx)
        key = f"mt_eval.flags.{self.name}"
        if key not in ctx.meta:
            taken = {flag for param in own for flag in (*param.opts, *param.secondary_opts)}
            owners: dict[str, list[tuple[str, attrs.Attribute[Any]]]] = {}
            parts = (part for kind in self._kinds for part in registry(ctx).all(kind))
            # A flag's first owner gets it if none is named, so that must be the default one.
            for component in sorted(parts, key=lambda p: not getattr(p.factory, "default", False)):
                for field in option_types.fields(component.options_class):
                    if (flag := field.metadata.get("flag")) and flag not in taken:
                        owners.setdefault(flag, []).append((component.name, field))
            ctx.meta[key] = [_flag(flag, fields) for flag, fields in owners.items()]
        return [*own[:-1], *ctx.meta[key], own[-1]]


def _flag(flag: str, owners: list[tuple[str, "attrs.Attribute[Any]"]]) -> click.Option:
    def remember(ctx: click.Context, _: click.Parameter, value: Any) -> None:
        if value is not None:
            names = {name: field.name for name, field in owners}
            ctx.meta.setdefault("mt_eval.flag_values", []).append((flag, names, value))

    name, field = owners[0]
    text, owner = field.metadata["help"], f"{name} and others" if owners[1:] else name
    kind = option_types.type_name(field.type)
    return click.Option(
        [flag],
        is_flag=field.type is bool or None,
        default=None,
        metavar=kind if "|" in kind else kind.split()[-1].upper(),
        help=f"{text[:1].upper()}{text[1:]} (for {owner}).",
        expose_value=False,
        callback=remember,
    )


def option_values(
    ctx: click.Context,
    sets: Iterable[str],
    base: Mapping[str, Mapping[str, Any]] | None = None,
    in_use: Sequence[str] = (),
    own: Sequence[Component] = (),
) -> OptionValues:
    """`base`, then plugins' flags, then each `--set NAME.KEY=VALUE`.

    `own` are the user's classes, which get an installed component's flag if they declare it too.
    """
    values = {name: dict(given) for name, given in (base or {}).items()}
    in_use = [*in_use, *(part.name for part in own), *registry(ctx).names("metrics")]
    for flag, installed, value in ctx.meta.get("mt_eval.flag_values", ()):
        owners = installed | {
            part.name: field.name
            for part in own
            for field in option_types.fields(part.options_class)
            if field.metadata.get("flag") == flag
        }
        # Where several components declare one flag, it goes to those that are in use.
        for name in [name for name in in_use if name in owners] or list(owners)[:1]:
            values.setdefault(name, {})[owners[name]] = value
    for text in sets:
        path, equals, value = text.partition("=")
        name, dot, key = path.strip().rpartition(".")
        if not (equals and dot and name and key):
            raise InputError(
                f"--set takes NAME.KEY=VALUE, not '{text}'. See `mt-eval list methods`."
            )
        values.setdefault(name, {})[key.replace("-", "_")] = value
    return values


def comma_list(ctx: click.Context, param: click.Parameter, value: str | None) -> list[str] | None:
    if value is None:
        return None
    if not (items := [item.strip() for item in value.split(",") if item.strip()]):
        raise click.BadParameter("give one or more values, with commas between them.")
    return items


FILE = click.Path(path_type=Path)
set_option = click.option(
    "--set",
    "sets",
    multiple=True,
    metavar="NAME.KEY=VALUE",
    help="Set an option of a method, stage, metric or exporter, as in few-shot.k=8. Repeatable.",
)
fst_option = click.option(
    "--fst", type=FILE, help="A finite-state analyser of the target language."
)
dictionary_option = click.option(
    "--dictionary", type=FILE, help="A dictionary from the source language to the target."
)
fold_option = click.option(
    "--fold-spelling/--no-fold-spelling",
    default=None,
    help="Score the language's spelling variants as the same, such as ā and â in "
    "Cree.  [default: off]",
)
conventions_option = click.option(
    "--conventions",
    callback=lambda ctx, param, text: [] if text == "none" else comma_list(ctx, param, text),
    metavar="NAME,NAME",
    help=f"Score outputs as the references are written: {', '.join(get_args(Convention))}, or "
    "none.  [default: as the corpus declares]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
metrics_option = click.option(
    "--metrics",
    callback=comma_list,
    metavar="KEY,KEY",
    help="Compute only these metrics. 'default' stands for the usual ones, as in default,ter.",
)
