"""From a name, a file or an object to a component, its instance, and what that says of itself."""

import hashlib
import importlib
import importlib.util
import inspect
import json
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs
import importlib_metadata

from mt_eval_harness._convert import option_types
from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._plugins.registry import Component, Registry, singular
from mt_eval_harness._plugins.scripts import import_file
from mt_eval_harness.code import Code, Reads, noting, package_files, with_imports
from mt_eval_harness.errors import InputError, StopRun, Unavailable, choices, describe
from mt_eval_harness.files import expanded


class BrokenComponent(InputError):
    """The fault is in the component's code, not in what the user gave it."""


def find(
    registry: Registry, kind: str, spec: str, until_run_of: str = "", folder: Path = Path()
) -> Component:
    """The component for NAME, pkg.module:Class or file.py:Class.

    A file is looked for from `folder`. With `until_run_of`, it is loaded only until it runs a class
    of that name.
    """
    where, colon, attribute = spec.rpartition(":")
    if spec.endswith(".py"):
        raise InputError(f"Name the class in {spec} too, as in {spec}:MyClass.")
    if not colon or spec in registry.names(kind):
        return registry.get(kind, spec)
    try:
        with noting(reads := Reads()):
            if where.endswith(".py"):
                module = import_file(folder / expanded(where), until_run_of)
            else:
                module = _import_module(where)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {where}: {describe(error)}") from error
    if not hasattr(module, attribute):
        classes = [name for name, value in vars(module).items() if hasattr(value, "translate")]
        public = [name for name in classes if not name.startswith("_")]
        raise InputError(f"{where} has no '{attribute}'. {choices(attribute, public)}")
    found = adopt(registry, kind, getattr(module, attribute))
    return attrs.evolve(found, module=found.module or module.__name__, reads=reads)


def adopt(registry: Registry, kind: str, factory: Any) -> Component:
    """A component for a class or object that no name led to."""
    origin = origin_of(factory)
    for known in registry.all(kind):
        if known.factory is origin:
            return attrs.evolve(known, factory=factory)
    return Component(kind, origin.__name__, factory, *_version(origin))


def origin_of(factory: Any) -> Any:
    return type(factory) if is_ready(factory) else factory


def file_of(factory: Any) -> Path | None:
    """None for what was defined in a notebook or at the prompt."""
    try:
        file = Path(inspect.getfile(origin_of(factory)))
    except (OSError, TypeError):
        return None
    return file.resolve() if file.is_file() else None


def code_of(component: Component) -> Code:
    """A plugin's whole package, or the user's file, with the local modules that they import."""
    named = component.module, origin_of(component.factory).__module__
    modules = [name for name in named if name and not name.startswith("mt_eval_harness.")]
    if not component.distribution:
        loaded = (getattr(sys.modules.get(name), "__file__", None) for name in modules)
        return with_imports(Path(file) for file in loaded if file)
    files = list(dict.fromkeys(file for name in modules for file in package_files(name)))
    if component.is_bundled:
        return Code(tuple(files))
    return with_imports(files, own_packages=_packages_of(component.distribution, modules))


def _packages_of(distribution: str, modules: Sequence[str]) -> set[str]:
    """The names that a distribution has put on the path."""
    found = importlib_metadata.distributions(name=distribution)
    listed = "\n".join([*modules, *(own.read_text("RECORD") or "" for own in found)])
    return set(re.findall(r"^\w+", listed, re.MULTILINE))


def resolve_options(component: Component, values: Mapping[str, Any]) -> Any:
    if values and is_ready(component.factory):
        raise InputError(f"{component.name} is an object that is already built: it takes no --set.")
    if is_ready(component.factory):
        own = getattr(component.factory, "options", None)
        return own if type(own) is component.options_class else None
    return option_types.structure(component.options_class, values, component.name)


def build(component: Component, options: Any, context: object, inner: object = None) -> Any:
    """Call the class with those of `options` and `context` that it names; a stage gets `inner`."""
    factory = component.factory
    what = f"The {singular(component.kind)} '{component.name}'"
    if is_ready(factory):
        if inner is not None:
            raise InputError(f"{what} must be a class that takes the method it wraps.")
        return factory
    try:
        wanted = inspect.signature(factory).parameters
        given = {"options": options, "context": context}
        arguments = {name: value for name, value in given.items() if name in wanted}
        built = factory(*([] if inner is None else [inner]), **arguments)
        if options is not None and "options" not in wanted:
            built.options = options
    except (InputError, StopRun, Unavailable):
        raise
    except (Exception, SystemExit) as error:
        raise BrokenComponent(f"{what} could not be set up: {describe(error)}") from error
    return built


def is_ready(factory: Any) -> bool:
    return not (inspect.isclass(factory) or inspect.isfunction(factory))


def _import_module(name: str) -> Any:
    # A console script, unlike `python`, does not look in the working folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return importlib.import_module(name)


def _version(origin: Any) -> tuple[str | None, str]:
    """The distribution and its version, or else None and a hash of the source."""
    try:
        file = Path(inspect.getfile(origin))
        if {"site-packages", "dist-packages"} & set(file.parts):
            package = origin.__module__.partition(".")[0]
            if names := importlib_metadata.packages_distributions().get(package):
                return names[0], importlib_metadata.version(names[0])
        code = file.read_bytes().replace(b"\r\n", b"\n")
    except (OSError, TypeError):  # defined in a notebook or at the prompt
        try:
            functions = filter(inspect.isfunction, vars(origin).values())
            code = "".join(map(inspect.getsource, functions)).encode()
        except OSError:
            return None, "unknown"
    return None, f"sha256:{hashlib.sha256(code).hexdigest()}"


def with_file(spec: str, change: Callable[[str], object]) -> str:
    """FILE.py:CLASS with its file changed. Any other way to name a component stays as it is."""
    file, _, name = spec.rpartition(":")
    return f"{change(file)}:{name}" if file.endswith(".py") else spec


def destinations(built: Any) -> list[str] | None:
    """The URLs or hosts that a component says it sends text to; None if it does not say."""
    places = getattr(built, "sends_to", None)
    places = places() if callable(places) else places
    if isinstance(places, str):
        return [places]
    return [str(place) for place in places] if isinstance(places, Iterable) else None


@attrs.frozen
class MethodTraits:
    """Of a method or a stage."""

    sends_to: list[str] | None
    uses_hints: Collection[str]
    scores_before: bool
    takes_placeholders: bool

    @classmethod
    def of(cls, built: Any) -> Self:
        return cls(
            sends_to=destinations(built),
            uses_hints=getattr(built, "uses_hints", None) or (),
            scores_before=bool(getattr(built, "scores_before", False)),
            takes_placeholders=bool(getattr(built, "takes_placeholders", False)),
        )


def programs(component: Component, options: Mapping[str, Any]) -> Iterator[str]:
    """What needs consent among options that come from a log, which may come from anyone."""
    for field in option_types.fields(component.options_class):
        key = field.alias or field.name
        if not field.metadata.get("needs_trust") or key not in options:
            continue
        if options[key] != to_json_value(option_types.default(field)):
            # As JSON, so that no line break or unseen character can hide a part of it.
            yield f"has {component.name} use {key}={json.dumps(options[key])}"


def with_paths(
    component: Component, options: Mapping[str, Any], change: Callable[[str], str]
) -> dict[str, Any]:
    """Loose values of its options, with `change` applied to each path in them."""
    kinds = {field.name: field.type for field in option_types.fields(component.options_class)}
    return {k: option_types.with_files(v, kinds.get(k), change) for k, v in options.items()}
