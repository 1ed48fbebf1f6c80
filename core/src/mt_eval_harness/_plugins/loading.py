"""From a name, a file or an object to a component, and from that to an instance."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import importlib_metadata

from mt_eval_harness._base import option_types
from mt_eval_harness._base.messages import choices, describe
from mt_eval_harness._plugins.registry import Component, Registry, singular
from mt_eval_harness.errors import InputError, StopRun, Unavailable


class BrokenComponent(InputError):
    """The fault is in the component's code, not in what the user gave it."""


class _ReachedItsRun(BaseException):
    """Not an Exception, so that the script's own handlers let it through."""


_awaited: list[str] = []
"""For each script that is being loaded up to its run, the name of the class that it runs."""


def end_loading(method: object) -> None:
    """Called as a run starts. Without it, rebuilding a script's run would pay for it again."""
    origin = method if inspect.isclass(method) else type(method)
    if origin.__name__ in _awaited:
        raise _ReachedItsRun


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
        if where.endswith(".py"):
            module = _import_file(folder / Path(where).expanduser(), until_run_of)
        else:
            module = _import_module(where)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {where}: {describe(error)}") from error
    if not hasattr(module, attribute):
        classes = [name for name, value in vars(module).items() if hasattr(value, "translate")]
        public = [name for name in classes if not name.startswith("_")]
        raise InputError(f"{where} has no '{attribute}'. {choices(attribute, public)}")
    return adopt(registry, kind, getattr(module, attribute))


def adopt(registry: Registry, kind: str, factory: Any) -> Component:
    """A component for a class or object that no name led to."""
    origin = factory if inspect.isclass(factory) or inspect.isfunction(factory) else type(factory)
    for known in registry.all(kind):
        if known.factory is origin:
            return Component(kind, known.name, factory, known.distribution, known.version)
    return Component(kind, origin.__name__, factory, *_version(origin))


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


def _import_file(path: Path, until_run_of: str) -> Any:
    path = path.resolve()
    if not path.is_file():
        raise InputError("there is no such file.")
    # The name is unique, so that a file called `json.py` replaces nothing.
    name = f"_mt_eval_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
    module.__file__ = str(path)
    sys.modules[name] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # Compiled afresh: cached bytecode can be older than the text whose hash is recorded.
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    _awaited.append(until_run_of)
    try:
        exec(code, vars(module))
    except* _ReachedItsRun:
        pass
    finally:
        _awaited.remove(until_run_of)
    return module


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
