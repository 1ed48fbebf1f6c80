"""Finding plugins. Each is loaded and asked on its own, so a broken one harms no other."""

import contextlib
import pkgutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import attrs
import importlib_metadata
import pluggy
from importlib_metadata import EntryPoint

from mt_eval_harness._convert import option_types
from mt_eval_harness.code import Reads
from mt_eval_harness.errors import InputError, choices, describe
from mt_eval_harness.files import read_toml
from mt_eval_harness.hooks import Hooks

_PREFIX = "mt_eval_"
KINDS = tuple(name.removeprefix(_PREFIX) for name in vars(Hooks) if name.startswith(_PREFIX))
_NEEDS = {
    "methods": ("translate",),
    "stages": ("translate",),
    "metrics": ("rows", "score"),
    "exporters": ("export",),
    "corpora": ("load",),
    "languages": ("code",),
    "analysers": ("analyse",),
    "formats": ("suffixes", "read"),
    "documents": ("suffixes", "read"),
    "importers": ("recognises", "convert"),
    "commands": ("invoke",),
}


def singular(kind: str) -> str:
    return "corpus" if kind == "corpora" else kind.removesuffix("s")


@attrs.frozen
class Component:
    """One thing that a plugin offers: a class, or an object that is ready to use."""

    kind: str
    name: str
    factory: Any
    distribution: str | None
    version: str
    module: str | None = None
    """That of the plugin which offers it."""
    reads: Reads = attrs.field(factory=Reads, eq=False)
    """What its code opened as it was loaded."""

    @property
    def is_bundled(self) -> bool:
        return self.version.endswith("+arena")

    @property
    def options_class(self) -> Any:
        return getattr(self.factory, "Options", None)

    def about(self) -> dict[str, Any]:
        text = getattr(self.factory, "description", None) or self.factory.__doc__ or ""
        summary = " ".join(str(text).strip().split("\n\n")[0].split())
        found = {"name": self.name, "distribution": self.distribution, "version": self.version}
        return found | {"description": summary, "options": []}


@attrs.frozen
class Plugin:
    name: str
    distribution: str
    version: str
    components: tuple[Component, ...] = ()
    error: str | None = None


class Registry:
    """The installed plugins. Asking them for fewer `kinds` spares the imports of the others."""

    def __init__(self, kinds: Sequence[str] = KINDS) -> None:
        self.plugins: list[Plugin] = []
        self.warnings: list[str] = []
        seen: dict[tuple[str, str], str] = {}
        manager = hook_manager()
        for point, distribution, version in _installed(_state_of_the_path()):
            if first := seen.get((point.name, point.value)):
                self.warnings.append(
                    f"Plugin '{point.name}' is installed twice, by {first} and {distribution}. "
                    "Uninstall both, then install one."
                )
                continue
            seen[point.name, point.value] = distribution
            self.plugins.append(
                _load(manager, point, Plugin(point.name, distribution, version), kinds)
            )
        with contextlib.suppress(importlib_metadata.PackageNotFoundError):
            importlib_metadata.distribution("mt-eval-harness")
            self.warnings.append(
                "mt-eval-harness, another project, is installed here and owns the same import "
                "name and command. Give each tool an environment of its own."
            )

    @property
    def problems(self) -> list[str]:
        """All that is wrong with the installation."""
        broken = [
            f"Plugin '{plugin.name}' ({plugin.distribution}) is broken: {plugin.error}"
            for plugin in self.plugins
            if plugin.error
        ]
        offered = Counter((part.kind, part.name) for p in self.plugins for part in p.components)
        clashes = [self._clash(*key) for key in sorted(offered) if offered[key] > 1]
        return [*self.warnings, *broken, *filter(None, clashes)]

    def all(self, kind: str) -> list[Component]:
        return [part for plugin in self.plugins for part in plugin.components if part.kind == kind]

    def names(self, kind: str) -> list[str]:
        return list(dict.fromkeys(part.name for part in self.all(kind)))

    def get(self, kind: str, name: str) -> Component:
        """The one component of that name, or an InputError that says what stands in the way."""
        if clash := self._clash(kind, name):
            raise InputError(clash)
        for component in self.all(kind):
            if component.name == name:
                return component
        if plugin := self.lacking(kind, name):
            raise self.needs(plugin, f"The {singular(kind)} '{name}'")
        lines = [
            f"No {singular(kind)} is called '{name}'. {choices(name, self.names(kind))} "
            f"See `mt-eval list {kind}`."
        ]
        lines += [
            f"It may belong to plugin '{p.name}' ({p.distribution}), which is broken: {p.error}"
            for p in self.plugins
            if p.error
        ]
        raise InputError("\n".join(lines))

    def default(self, kind: str) -> Component:
        """The component that declares itself the default."""
        found = [part for part in self.all(kind) if getattr(part.factory, "default", None) is True]
        if not found and (plugin := self.lacking(kind, "default")):
            raise self.needs(plugin, f"Without --{singular(kind)}, this command")
        if len(found) != 1:
            flag = f"--{singular(kind)}"
            raise InputError(f"Name one with {flag}. {choices('', self.names(kind))}")
        return self.get(kind, found[0].name)

    def helper(self, name: str, wanted_by: str = "This") -> Any:
        """`wanted_by` starts the error if its plugin is missing."""
        if plugin := self.lacking("helpers", name):
            raise self.needs(plugin, wanted_by)
        return pkgutil.resolve_name(self.get("helpers", name).factory)

    def lacking(self, kind: str, name: str) -> str | None:
        """The plugin of ours that would offer it, if that is missing or broken."""
        if name in self.names(kind):
            return None
        working = {plugin.name for plugin in self.plugins if not plugin.error}
        owners = (own for own, about in _bundled().items() if name in about.get(kind, ()))
        return next((own for own in owners if own not in working), None)

    def needs(self, name: str, wanted_by: str) -> InputError:
        """For a plugin of ours. No index has our packages, so those that it needs are named too."""
        start = f"{wanted_by} needs the plugin '{name}' (mt-eval-{name})"
        errors = {plugin.name: plugin.error for plugin in self.plugins}
        if errors.get(name):
            return InputError(f"{start}, which is installed, but broken: {errors[name]}")
        needed = (own for own in _bundled()[name].get("needs", ()) if own not in errors)
        folders = " ".join(f"./plugins/{own}" for own in (name, *needed))
        return InputError(
            f"{start}. In a clone of mt-eval's repository, run `pip install {folders}`."
        )

    def _clash(self, kind: str, name: str) -> str | None:
        owners = [str(part.distribution) for part in self.all(kind) if part.name == name]
        if len(owners) < 2:
            return None
        return (
            f"The {singular(kind)} '{name}' is offered by both {' and '.join(owners)}. "
            "Uninstall one of them."
        )


def kept_registry() -> Registry:
    """Kept until something is installed, so not for languages and corpora, which files can add."""
    return _kept(_state_of_the_path())


@lru_cache(maxsize=1)
def _kept(state: object) -> Registry:
    return Registry()


@cache
def _bundled() -> dict[str, dict[str, list[str]]]:
    return read_toml(Path(__file__).with_name("bundled.toml"))


def _state_of_the_path() -> tuple[tuple[Path, int], ...]:
    """Installing or removing a distribution changes the time of the folder that holds it."""
    places = (Path(place).absolute() for place in sys.path)
    return tuple((place, place.stat().st_mtime_ns) for place in places if place.exists())


@lru_cache(maxsize=4)
def _installed(state: object) -> list[tuple[EntryPoint, str, str]]:
    """With each one's distribution and version. The search is slow, so it is kept by `state`."""
    points = importlib_metadata.entry_points(group="mt_eval")
    about = {dist: dist.metadata for dist in {point.dist for point in points} if dist}
    return [
        (point, own["Name"], own["Version"])
        if (own := about.get(point.dist))
        else (point, "?", "?")
        for point in sorted(points, key=_place)
    ]


def _place(point: EntryPoint) -> tuple[bool, bool, str]:
    """Core comes first, and then the plugins that fill its namespace."""
    return point.name != "core", not point.value.startswith("mt_eval_harness."), point.name


def hook_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("mt_eval")
    manager.add_hookspecs(Hooks)
    return manager


def _load(
    manager: pluggy.PluginManager, point: EntryPoint, plugin: Plugin, kinds: Sequence[str]
) -> Plugin:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return inspect_plugin(manager, point.load(), plugin, kinds)
    except (Exception, SystemExit) as error:
        return attrs.evolve(plugin, error=describe(error))
    finally:  # so that the next is asked alone
        for module in manager.get_plugins():
            manager.unregister(module)


def inspect_plugin(
    manager: pluggy.PluginManager, module: Any, plugin: Plugin, kinds: Sequence[str] = KINDS
) -> Plugin:
    """Call each of a plugin's hooks. What works is kept, and what does not is its error."""
    manager.register(module)
    hooks = [_PREFIX + kind for kind in KINDS]
    marked = {caller.name for caller in manager.get_hookcallers(module) or ()}
    errors = [
        f"'{hook}' is not a hook. {choices(hook, hooks)}" for hook in sorted(marked - set(hooks))
    ]
    errors += [
        f'{hook} lacks the decorator @pluggy.HookimplMarker("mt_eval").'
        for hook in hooks
        if hasattr(module, hook) and hook not in marked
    ]
    if not marked and not errors:
        errors.append("It implements no hook.")
    components: list[Component] = []
    home = getattr(module, "__name__", None)
    for kind in kinds:
        try:
            for offer in getattr(manager.hook, _PREFIX + kind)():
                if not isinstance(offer, Mapping):
                    raise InputError(f"it returned a {type(offer).__name__}, not a dict by name.")
                for name, factory in offer.items():
                    part = Component(
                        kind, str(name), factory, plugin.distribution, plugin.version, home
                    )
                    components.append(_checked(part))
        except (Exception, SystemExit) as error:
            errors.append(f"{_PREFIX}{kind}: {describe(error)}")
    return attrs.evolve(plugin, components=tuple(components), error=" ".join(errors) or None)


def _checked(component: Component) -> Component:
    factory = component.factory
    is_function = callable(factory) and not isinstance(factory, type)
    for need in _NEEDS.get(component.kind, ()):
        is_spared = is_function and need in ("translate", "code")
        is_spared |= component.kind == "formats" and hasattr(factory, "recognise")
        if not hasattr(factory, need) and not is_spared:
            raise InputError(f"'{component.name}' has no `{need}`.")
    option_types.fields(component.options_class)
    return component
