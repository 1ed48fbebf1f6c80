"""From the command line and TOML files to configs, one layer of settings over another."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._convert import option_types
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.loading import with_paths
from mt_eval_harness._plugins.registry import Component, kept_registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, choices
from mt_eval_harness.files import expand

_KINDS = ("methods", "stages", "metrics")
_FIELDS = {field.name: field for field in option_types.fields(RunConfig)}
# A later value for a key on the left ends an earlier one, and with it those on the right.
_RIVALS = {("method", "hypotheses"): (), ("corpus_path", "source_file"): ("reference_files",)}


def _key(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


_NAMES = {"options": "options", "set": "options"} | {
    _key(flag): name
    for name, field in _FIELDS.items()
    for flag in re.findall(r"-[\w-]+", field.metadata.get("flag", ""))
}
"""The field that each key of a file stands for."""


def flags_of(part: Component) -> dict[str, "attrs.Attribute[Any]"]:
    """The options that have a flag of their own, by that flag without its dashes."""
    fields = option_types.fields(part.options_class)
    return {_key(flag): field for field in fields if (flag := field.metadata.get("flag"))}


@attrs.frozen
class Settings:
    """What one file, table or command line gives."""

    fields: Mapping[str, Any] = attrs.Factory(dict)
    """RunConfig's, with a list for `model` and for `hypotheses`."""
    options: Mapping[str, Mapping[str, Any]] = attrs.Factory(dict)
    flags: Mapping[str, Any] = attrs.Factory(dict)
    """Those of components, until it is known whose they are."""

    def __contains__(self, key: str) -> bool:
        return key in self.fields or key in self.flags

    def then(self, later: "Settings") -> "Settings":
        """The later win. A method does not inherit the options of the one that it replaces."""
        fields, options, given = dict(self.fields), dict(self.options), later.fields.keys()
        if given & {"method", "hypotheses"} and later.fields.get("method") != fields.get("method"):
            options.pop(fields.get("method", "").rpartition(":")[2], None)
        for keys, ended in _RIVALS.items():
            if given & keys and (fields.keys() & keys or keys[0] in given):
                fields = {name: own for name, own in fields.items() if name not in (*keys, *ended)}
        for name, values in later.options.items():
            options[name] = {**options.get(name, {}), **{_key(k): v for k, v in values.items()}}
        return Settings({**fields, **later.fields}, options, {**self.flags, **later.flags})

    def routed(self, in_use: Iterable[Component]) -> "Settings":
        """With each flag as an option of those components that take it. Any other stays a flag."""
        options, left = {name: dict(own) for name, own in self.options.items()}, dict(self.flags)
        for part in in_use if self.flags else ():
            for flag, field in flags_of(part).items():
                if flag in self.flags:
                    options.setdefault(part.name, {}).setdefault(field.name, self.flags[flag])
                    left.pop(flag, None)
        return Settings(self.fields, options, left)

    def changes(self) -> dict[str, Any]:
        """As RunConfig takes them, once the flags are routed."""
        if self.flags:
            raise InputError(
                f"Nothing in this run takes the setting '{min(self.flags).replace('_', '-')}'. "
                "Drop it, or add the method or the stage that it is for."
            )
        return {**self.fields, "options": self.options}

    def configs(self) -> list[RunConfig]:
        """One for each model and each file of outputs."""
        rest = self.changes()
        models = list(dict.fromkeys(rest.pop("model", None) or [None]))
        paths = [path for name in rest.pop("hypotheses", ()) for path in expand(name)]
        files: list[Path | None] = [*paths] or [None]
        return [RunConfig(**rest, model=m, hypotheses=f) for m in models for f in files]


class ConfigReader:
    """For one file, with the keys that `run --config` takes. Paths start from the file."""

    def __init__(self, file: Path) -> None:
        self._registry, self._folder = kept_registry(), file.parent
        self._installed = [part for kind in _KINDS for part in self._registry.all(kind)]
        self._flags = {flag for part in self._installed for flag in flags_of(part)}
        self._names = {part.name for part in self._installed} | self._flags
        self._classes: dict[str, Component] = {}
        self._offered: set[str] = set()
        self._used: set[str] = set()

    def read(
        self, table: Mapping[str, Any], where: str, other_keys: Iterable[str] = ()
    ) -> Settings:
        """A layer for `configs`. An error starts with `where`, and may suggest an other key."""
        fields, settings = {}, Settings()
        for key, value in table.items():
            plain, (owner, dot, option) = key.replace("-", "_"), key.rpartition(".")
            if (name := _NAMES.get(plain)) == "options":
                settings = settings.then(
                    Settings(options=self._value(name, value, f"{where}: {key}"))
                )
            elif name:
                fields[name] = self._value(name, value, f"{where}: {key}")
                fields[name] = not fields[name] if plain.startswith("no_") else fields[name]
            elif plain in self._flags:
                settings = settings.then(Settings(flags={plain: value}))
            elif dot:
                settings = settings.then(Settings(options={owner: {option: value}}))
            elif isinstance(value, dict) and key in self._names:  # TOML's reading of few-shot.k = 5
                settings = settings.then(Settings(options={key: value}))
            else:
                keys = (own for own in (*_NAMES, *self._flags) if len(own) > 1)
                known = [own if "_" in key else own.replace("_", "-") for own in keys]
                raise InputError(
                    f"{where}: there is no setting '{key}'. {choices(key, [*known, *other_keys])} "
                    "A component's options go under [options.NAME]."
                )
        return attrs.evolve(settings, fields=fields)

    def _value(self, name: str, value: Any, what: str) -> Any:
        if name in ("model", "ids", "metrics") and isinstance(value, str):
            value = [part.strip() for part in value.split(",")]
        kind = list[str] if name in ("model", "hypotheses") else _FIELDS[name].type
        value = option_types.convert(value, kind, what)
        if option_types.holds_files(_FIELDS[name].type):
            return self._anchored(value, lambda text: text not in self._registry.names("corpora"))
        if name in ("method", "stages"):
            return self._anchored(value, lambda text: ".py:" in text)
        return value

    def _anchored(self, value: Any, is_path: Callable[[str], bool] = bool) -> Any:
        if isinstance(value, list | tuple):
            return [self._anchored(item, is_path) for item in value]
        if isinstance(value, str) and is_path(value) and not value.startswith("~"):
            return str(self._folder / value)
        return value

    def configs(self, common: Sequence[Settings], own: Sequence[Settings]) -> list[RunConfig]:
        """One for each model and file of outputs. Later layers win, and `own` follow `common`.

        The options in `common` for components that the run does not have are passed over.
        """
        in_use, settings = self._in_use(reduce(Settings.then, [*common, *own])), Settings()
        names = {part.name for part in in_use}
        for position, given in enumerate([*common, *own]):
            layer = self._resolved(given, in_use)
            if position < len(common):
                self._offered |= {*given.flags, *layer.options}
                self._used |= given.flags.keys() - layer.flags.keys() | names
                layer = Settings(
                    layer.fields, {k: v for k, v in layer.options.items() if k in names}
                )
            if "train" in layer and "train" in settings:  # they were the earlier sources' own
                settings = settings.then(Settings({"train_reference_file": None}))
            settings = settings.then(layer)
        return settings.configs()

    def under(
        self, table: Mapping[str, Any], where: str, command_line: Settings
    ) -> list[RunConfig]:
        """The configs of a file and of a command line, which wins."""
        settings = self.read(table, where)
        settings = self._resolved(settings, self._in_use(settings))
        in_use = self._in_use(settings.then(command_line)) if command_line.flags else []
        return settings.then(command_line.routed(in_use)).configs()

    @property
    def unused(self) -> dict[str, str]:
        """The components and flags in `common` layers that no config has taken, with advice."""
        known = self._used | self._names
        return {
            name: "" if name in known else choices(name, known)
            for name in sorted(self._offered - self._used)
        }

    def _in_use(self, settings: Settings) -> list[Component]:
        """The components that a run with these settings may build."""
        method, stages = settings.fields.get("method"), settings.fields.get("stages", ())
        specs = [("methods", method or ""), *(("stages", spec) for spec in stages)]
        for kind, spec in specs:
            if ":" in spec and spec not in self._classes:
                self._classes[spec] = loading.find(self._registry, kind, spec)
        has_default = not (method or settings.fields.get("hypotheses"))
        return [self._classes[spec] for _, spec in specs if ":" in spec] + [
            part
            for part in self._installed
            if part.name in (method, *stages)
            or part.kind == "metrics"
            or (has_default and part.kind == "methods" and getattr(part.factory, "default", False))
        ]

    def _resolved(self, settings: Settings, in_use: Sequence[Component]) -> Settings:
        """Routed, and with the paths in its options starting from the file."""
        settings = settings.routed(in_use)
        options = dict(settings.options)
        for part in {part.name: part for part in (*self._installed, *in_use)}.values():
            if part.name in options:
                options[part.name] = with_paths(part, options[part.name], self._anchored)
        return attrs.evolve(settings, options=options)
