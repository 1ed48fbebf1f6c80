"""The commands and flags that plugins add."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import click

from mt_eval_harness._convert import option_types
from mt_eval_harness._flags import SettingOption
from mt_eval_harness._plugins.registry import KINDS, Component, Registry
from mt_eval_harness._settings import Settings, flags_of
from mt_eval_harness.errors import InputError

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
_SET = click.Option(
    ["--set", "sets"],
    multiple=True,
    metavar="NAME.KEY=VALUE",
    help="Set an option of a method, stage, metric or exporter, as in few-shot.k=8. Repeatable.",
)


def registry(ctx: click.Context, kinds: tuple[str, ...] = KINDS) -> Registry:
    """The plugins, loaded once for the whole command."""
    loaded: dict[object, Registry] = ctx.meta.setdefault("mt_eval.registries", {})
    if kinds not in loaded:
        loaded[kinds] = loaded.get(KINDS) or Registry(kinds)
    return loaded[kinds]


def _offered(ctx: click.Context) -> list[Component]:
    return registry(ctx, ("commands",)).all("commands")


class PluggableGroup(click.Group):
    def _prefix(self, ctx: click.Context) -> str:
        return f"{self.name} " if ctx.parent else ""

    def list_commands(self, ctx: click.Context) -> list[str]:
        prefix = self._prefix(ctx)
        offered = [c.name.removeprefix(prefix) for c in _offered(ctx) if c.name.startswith(prefix)]
        return list(dict.fromkeys([*self.commands, *(n for n in offered if " " not in n)]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        name = self._prefix(ctx) + cmd_name
        return next((c.factory for c in _offered(ctx) if c.name == name), None)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            plugins, name = registry(ctx, ("commands",)), self._prefix(ctx) + args[0]
            if name in plugins.names("commands"):
                plugins.get("commands", name)  # refuses a name that two plugins offer
            elif plugin := plugins.lacking("commands", name):
                raise plugins.needs(plugin, f"`mt-eval {name}`")
            elif problems := registry(ctx).problems:
                ctx.fail("\n".join([f"No such command '{args[0]}'.", *problems]))
        return super().resolve_command(ctx, args)


class PluggableCommand(click.Command):
    """Takes `--set`, and the flags that components of some kinds declare.

    Its function gets them as `settings`, with those of its `setting_options`.
    """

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
        *own, help_ = super().get_params(ctx)
        return [*own, _SET, *self._plugin_flags(ctx), help_]

    def _plugin_flags(self, ctx: click.Context) -> list[click.Option]:
        if (key := f"mt_eval.flags.{self.name}") not in ctx.meta:
            taken = {
                "--set",
                "--help",
                *(flag for p in self.params for flag in (*p.opts, *p.secondary_opts)),
            }
            owners = defaultdict(list)
            parts = (part for kind in self._kinds for part in registry(ctx).all(kind))
            for part in sorted(parts, key=lambda p: not getattr(p.factory, "default", False)):
                for name, field in flags_of(part).items():
                    if field.metadata["flag"] not in taken:
                        owners[name].append((part.name, field))
            ctx.meta[key] = [_plugin_flag(name, fields) for name, fields in owners.items()]
        return list(ctx.meta[key])

    def invoke(self, ctx: click.Context) -> Any:
        def given(params: Iterable[click.Parameter]) -> dict[str, Any]:
            values = {str(param.name): ctx.params.pop(str(param.name)) for param in params}
            return {name: value for name, value in values.items() if value not in (None, ())}

        fields = given(param for param in self.params if isinstance(param, SettingOption))
        flags = {k.removeprefix("flag_"): v for k, v in given(self._plugin_flags(ctx)).items()}
        ctx.params["settings"] = Settings(fields, _options(ctx.params.pop("sets")), flags)
        return super().invoke(ctx)


def _plugin_flag(name: str, owners: list[tuple[str, "attrs.Attribute[Any]"]]) -> click.Option:
    first, field = owners[0]
    text, owner = field.metadata["help"], f"{first} and others" if owners[1:] else first
    kind = option_types.type_name(field.type)
    return click.Option(
        [field.metadata["flag"], f"flag_{name}"],
        is_flag=field.type is bool or None,
        default=None,
        metavar=kind if "|" in kind else kind.split()[-1].upper(),
        help=f"{text[:1].upper()}{text[1:]} (for {owner}).",
    )


def _options(sets: Iterable[str]) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = {}
    for text in sets:
        path, equals, value = text.partition("=")
        name, dot, key = path.strip().rpartition(".")
        if not (equals and dot and name and key):
            raise InputError(
                f"--set takes NAME.KEY=VALUE, not '{text}'. See `mt-eval list methods`."
            )
        options.setdefault(name, {})[key.replace("-", "_")] = value
    return options
