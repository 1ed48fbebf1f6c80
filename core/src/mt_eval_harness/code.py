"""The files behind some Python code: those that it imports, and those that it opens.

They tell one version of it from another, with no version number.
"""

import ast
import contextlib
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.files import hash_file, hash_value

__all__ = ["content_hash", "imported_files"]


# What these reach is as hidden as what an installed library reads.
_WAYS_OUT = {"subprocess", "socket", "urllib", "http", "sqlite3", "dbm", "shelve", "ctypes"}
_CALLS_OUT = {"system", "popen", "create_subprocess_exec", "create_subprocess_shell"}
_FRAMEWORK = ("attr", "attrs", "click", "pluggy")


@attrs.frozen
class Code:
    files: tuple[Path, ...] = ()
    reaches_further: bool = False
    """Whether it uses a library or a program, whose files cannot be seen."""

    def hash(self, but: Path | None = None) -> str | None:
        """The same wherever the files are. None if there are none."""
        found = sorted([path.name, content_hash(path)] for path in self.files if path != but)
        return hash_value(found)[:16] if found else None


def state_of(path: Path) -> tuple[object, ...]:
    """What changes whenever a file, or a file in a folder, is written."""
    try:
        found = [file.stat() for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    except OSError:
        return ()
    return tuple((info.st_size, info.st_mtime_ns, info.st_ctime_ns) for info in found)


def content_hash(path: Path) -> str:
    """A model may be large, so it is read again only if it has been touched."""
    return _content_hash(path.absolute(), state_of(path))


@lru_cache(maxsize=4096)
def _content_hash(path: Path, state: object) -> str:
    if not path.exists():
        return "gone"
    if path.suffix == ".py":  # git may change its line ends
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    return hash_file(path)


def is_installed(path: str | Path) -> bool:
    """Whether it belongs to Python, or to a library that a version describes."""
    text = str(path)
    return "site-packages" in text or "dist-packages" in text or text.startswith(_python_folder())


@cache
def _python_folder() -> str:
    return sysconfig.get_path("stdlib") + os.sep


def package_files(module: str) -> list[Path]:
    """All that is in the package of a loaded module, its data too."""
    names = module.split(".")
    outer = (sys.modules.get(".".join(names[: n + 1])) for n in range(len(names)))
    file = next(filter(None, (getattr(found, "__file__", None) for found in outer)), None)
    if file is None or Path(file).stem != "__init__":
        return [Path(file)] if file else []
    return list(_files_in(Path(file).parent))


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink() and not _is_ignored(path):
            yield from _files_in(path)


def _is_ignored(folder: Path) -> bool:
    """As are the folders that a run writes in."""
    rules = folder / ".gitignore"
    return rules.is_file() and b"*" in rules.read_bytes().split()


def with_imports(
    files: Iterable[Path], folders: Sequence[Path] = (), own_packages: Iterable[str] = ()
) -> Code:
    """The files, and the local modules that they import, directly or not.

    A module is looked for in `folders` first. Those in `own_packages` count even if installed.
    """
    found, own = dict.fromkeys(path.resolve() for path in files), set(own_packages)
    waiting, reaches_further = list(found), False
    while waiting:
        file = waiting.pop()
        imports, calls_out = _imports(file, state_of(file))
        reaches_further |= calls_out
        for level, name in imports:
            top = name.partition(".")[0]
            if level:
                places = [*file.parents[level - 1 : level]]
            elif top in sys.stdlib_module_names or _is_ours(top, own):
                reaches_further |= top in _WAYS_OUT
                continue
            else:
                places = [*folders, *_places(top), file.parent]
            for path in _modules(name, places):
                if is_installed(path) and not (level or top in own):
                    reaches_further = True
                elif path not in found:
                    found[path] = None
                    waiting.append(path)
    return Code(tuple(found), reaches_further)


def _is_ours(top: str, own: set[str]) -> bool:
    return top in _FRAMEWORK or (top.startswith("mt_eval_") and top not in own)


def _places(top: str) -> list[Path]:
    """The folders in which this Python finds a module of that name."""
    try:
        spec = find_spec(top)
    except (ImportError, ValueError):
        return []
    if spec and spec.submodule_search_locations:
        return [Path(place).parent for place in spec.submodule_search_locations]
    return [Path(spec.origin).parent] if spec and spec.origin else []


def _modules(name: str, places: Sequence[Path]) -> Iterator[Path]:
    """The files that importing a dotted name runs. Its last part may be no module."""
    for part in filter(None, name.split(".")):
        names = f"{part}/__init__.py", *(part + suffix for suffix in all_suffixes())
        files = (place / name for place in places for name in names)
        if file := next(filter(Path.is_file, files), None):
            yield file.resolve()
        places = [file.parent] if file else [place / part for place in places]
        if file and file.stem != "__init__":
            return


@lru_cache(maxsize=4096)
def _imports(file: Path, state: object) -> tuple[list[tuple[int, str]], bool]:
    """Each name that it imports anywhere, with its dots; and whether it starts a program."""
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes()))) if file.suffix == ".py" else []
    except (OSError, SyntaxError, ValueError, RecursionError):
        return [], False  # whoever runs it reports that
    found = []
    for node in nodes:
        match node:
            case ast.Import(names=names):
                found += [(0, alias.name) for alias in names]
            case ast.ImportFrom(module=module, names=names, level=level):
                found += [(level, f"{module or ''}.{alias.name}".lstrip(".")) for alias in names]
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    found.append((0, name))
    return found, any(isinstance(n, ast.Attribute) and n.attr in _CALLS_OUT for n in nodes)


def imported_files(script: Path, folder: Path | None = None) -> list[Path]:
    """The local modules that a file imports, directly or not. Installed libraries are left out.

    They are looked for in `folder` first, which by default is the file's own.
    """
    found = with_imports([script], [folder or script.parent])
    return sorted(set(found.files) - {script.resolve()})


@attrs.define
class Reads:
    """Absolute paths."""

    read: set[str] = attrs.Factory(set)
    written: set[str] = attrs.Factory(set)


_CURRENT: ContextVar[Reads | None] = ContextVar("reads", default=None)
_EVENTS = frozenset({"open", "os.rename", "os.remove"})


@contextlib.contextmanager
def noting(reads: Reads | None) -> Iterator[None]:
    """With None, what is opened meanwhile is no component's doing."""
    if reads:
        _listen()
    earlier = _CURRENT.get()
    _CURRENT.set(reads)
    try:
        yield
    finally:
        _CURRENT.set(earlier)


@cache
def _listen() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (reads := _CURRENT.get()) is None:
        return
    only_reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
    with contextlib.suppress(TypeError, OSError):  # a descriptor, or a working folder that is gone
        path = os.path.abspath(os.fsdecode(arguments[event == "os.rename"]))  # noqa: PTH100
        (reads.read if only_reads else reads.written).add(path)
