"""The flags of `run` as the keys of a TOML file, and one set of them over another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from mt_eval_harness._base import option_types
from mt_eval_harness._base.messages import choices
from mt_eval_harness._corpora.training import spread
from mt_eval_harness._jobs.build_log import PATH_FIELDS
from mt_eval_harness._jobs.restore import MORE_FILES
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.registry import Component, Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand

Settings = dict[str, Any]
"""By RunConfig's names, with a list for each of `_SEVERAL`, and plugins' flags under `flags`."""

_SEVERAL = ("model", "hypotheses", "train", "train_reference_file")
_NO_KEYS = (*MORE_FILES, "reading_rules")
_TYPES = {f.name: f.type for f in option_types.fields(RunConfig) if f.name not in _NO_KEYS}
_TYPES |= dict.fromkeys(_SEVERAL, list[str])
_NAMES = {name: name for name in _TYPES}
_NAMES |= {"corpus": "corpus_path", "reference_file": "reference_files", "with": "stages"}
_NAMES |= {"set": "options", "m": "model", "b": "batch_size", "c": "concurrency", "o": "output_dir"}
_NAMES |= {f"no_{name}": name for name in ("header", "cache", "normalize", "fold_spelling")}
_KINDS = ("methods", "stages", "metrics")
# A later value for a key on the left ends an earlier one, and with it those on the right.
_RIVALS = {("method", "hypotheses"): (), ("corpus_path", "source_file"): ("reference_files",)}


class Reader:
    """For one file, whose paths start from `folder`."""

    def __init__(self, registry: Registry, folder: Path) -> None:
        self._registry, self._folder = registry, folder
        self._installed = [part for kind in _KINDS for part in registry.all(kind)]
        self._classes: dict[str, Component] = {}

    @property
    def installed_names(self) -> set[str]:
        return {part.name for part in self._installed} | self._flags

    @cached_property
    def _flags(self) -> set[str]:
        return {flag for part in self._installed for flag in _flags_of(part)}

    def read(
        self, table: Mapping[str, Any], where: str, other_keys: Iterable[str] = ()
    ) -> Settings:
        """`other_keys` are the caller's own, to be suggested for a mistake."""
        settings: Settings = {}
        for key, value in table.items():
            plain, (owner, dot, option) = key.replace("-", "_"), key.rpartition(".")
            if name := _NAMES.get(plain):
                own = {name: self._value(name, value, f"{where}: {key}")}
                own = {name: not own[name]} if plain.startswith("no_") else own
            elif plain in self._flags:
                own = {"flags": {plain: value}}
            elif dot:
                own = {"options": {owner: {option: value}}}
            elif isinstance(value, dict) and key in self.installed_names:
                own = {"options": {key: value}}  # TOML's reading of few-shot.k = 5
            else:
                known = [n.replace("_", "-") if "_" not in key else n for n in self._keys()]
                raise InputError(
                    f"{where}: there is no setting '{key}'. {choices(key, [*known, *other_keys])} "
                    "A component's options go under [options.NAME]."
                )
            settings = _joined(settings, own)
        return settings

    def _keys(self) -> list[str]:
        return [*(name for name in _NAMES if len(name) > 1), *self._flags]

    def _value(self, name: str, value: Any, what: str) -> Any:
        if name in ("model", "ids", "metrics") and isinstance(value, str):
            value = [part.strip() for part in value.split(",")]
        value = option_types.convert(value, _TYPES[name], what)
        if name in PATH_FIELDS:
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

    def own_classes(self, settings: Settings) -> list[Component]:
        """The method and the stages that are named as FILE.py:CLASS or MODULE:CLASS."""
        specs = [("methods", settings.get("method", ""))]
        specs += [("stages", spec) for spec in settings.get("stages", ())]
        for kind, spec in specs:
            if ":" in spec and spec not in self._classes:
                self._classes[spec] = loading.find(self._registry, kind, spec)
        return [self._classes[spec] for _, spec in specs if ":" in spec]

    def in_use(self, settings: Settings) -> list[Component]:
        """The components that a run with these settings may build."""
        names = {settings.get("method"), *settings.get("stages", ())}
        has_default = not (settings.get("method") or settings.get("hypotheses"))
        return self.own_classes(settings) + [
            part
            for part in self._installed
            if part.name in names
            or part.kind == "metrics"
            or (has_default and part.kind == "methods" and getattr(part.factory, "default", False))
        ]

    def resolved(self, settings: Settings, in_use: Sequence[Component]) -> Settings:
        """With each flag as an option of its owners, and the options' paths from the file.

        A flag that none of those `in_use` takes stays under `flags`.
        """
        options = {name: dict(given) for name, given in settings.get("options", {}).items()}
        left: dict[str, Any] = {}
        for flag, value in settings.get("flags", {}).items():
            owners = [part for part in in_use if flag in _flags_of(part)]
            left |= {} if owners else {flag: value}
            for part in owners:
                options.setdefault(part.name, {}).setdefault(_flags_of(part)[flag], value)
        for part in {part.name: part for part in (*self._installed, *in_use)}.values():
            given = options.get(part.name, {})
            for field in option_types.fields(part.options_class) if given else ():
                if field.name in given:
                    value = given[field.name]
                    given[field.name] = option_types.with_files(value, field.type, self._anchored)
        return settings | {"options": options, "flags": left}


def _flags_of(part: Component) -> dict[str, str]:
    """The option that each of its flags stands for."""
    return {
        flag.lstrip("-").replace("-", "_"): field.name
        for field in option_types.fields(part.options_class)
        if (flag := field.metadata.get("flag"))
    }


def merged(earlier: Settings, later: Settings) -> Settings:
    """The later win. Another method does not inherit the options of the one that it replaces."""
    kept = dict(earlier)
    if later.keys() & {"method", "hypotheses"} and later.get("method") != earlier.get("method"):
        gone = earlier.get("method", "").rpartition(":")[2]
        kept["options"] = {k: v for k, v in earlier.get("options", {}).items() if k != gone}
    for keys, ended in _RIVALS.items():
        if later.keys() & keys and (earlier.keys() & keys or keys[0] in later):
            kept = {name: value for name, value in kept.items() if name not in (*keys, *ended)}
    return _joined(kept, later)


def _joined(earlier: Settings, later: Settings) -> Settings:
    options = dict(earlier.get("options", {}))
    for name, given in later.get("options", {}).items():
        own = {key.replace("-", "_"): value for key, value in given.items()}
        options[name] = options.get(name, {}) | own
    tables = {"options": options, "flags": earlier.get("flags", {}) | later.get("flags", {})}
    return earlier | later | {name: table for name, table in tables.items() if table}


def configs_of(settings: Settings) -> list[RunConfig]:
    """One for each model and each file of outputs."""
    rest = spread(settings)
    if flags := rest.pop("flags", None):
        raise InputError(
            f"Nothing in this run takes the setting '{min(flags).replace('_', '-')}'. Drop it, or "
            "add the method or the stage that it is for."
        )
    models = list(dict.fromkeys(rest.pop("model", None) or [None]))
    paths = [path for name in rest.pop("hypotheses", ()) for path in expand(name)]
    files: list[Path | None] = [*paths] or [None]
    return [RunConfig(**rest, model=m, hypotheses=f) for m in models for f in files]
