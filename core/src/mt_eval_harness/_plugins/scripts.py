"""Importing a user's own file, afresh each time, and no further than to the run that it starts.

A script may define a class and call `execute_run` with it, with no `if __name__` around the call.
To rebuild that run, the class is needed, but the call must not be made and paid for again. So
`execute_run` calls `end_loading`, which leaves the script there by an exception.
"""

import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mt_eval_harness.code import is_installed, state_of
from mt_eval_harness.errors import InputError


class _ReachedItsRun(BaseException):
    """Not an Exception, so that the script's own handlers let it through."""


_awaited: list[str] = []
"""For each script that is being loaded up to its run, the name of the class that it runs."""
_local_modules: dict[str, tuple[Path, Path, object]] = {}
"""Those that users' files have imported: that file's folder, their own file, and its state."""


def end_loading(method: object) -> None:
    origin = method if inspect.isclass(method) else type(method)
    if origin.__name__ in _awaited:
        raise _ReachedItsRun


def import_file(path: Path, until_run_of: str) -> Any:
    path = path.resolve()
    if not path.is_file():
        raise InputError("there is no such file.")
    # The name is unique, so that a file called `json.py` replaces nothing.
    name = f"_mt_eval_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
    module.__file__ = str(path)
    sys.modules[name] = module
    _forget_stale_modules(path.parent)
    # Compiled afresh: cached bytecode can be older than the text whose hash is recorded.
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    _awaited.append(until_run_of)
    loaded = set(sys.modules)
    try:
        exec(code, vars(module))
    except* _ReachedItsRun:
        pass
    finally:
        _awaited.remove(until_run_of)
        _note_modules(path.parent, sys.modules.keys() - loaded)
    return module


def _note_modules(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and Path(file).is_relative_to(folder) and not is_installed(file):
            _local_modules[name] = folder, Path(file), state_of(Path(file))


def _forget_stale_modules(folder: Path) -> None:
    """Python loads a module once, though it may be edited, or another folder have its namesake."""
    for home, file, state in list(_local_modules.values()):
        is_rivalled = home != folder and (folder / file.relative_to(home)).exists()
        if is_rivalled or state != state_of(file):
            for other in [key for key, own in _local_modules.items() if own[0] == home]:
                sys.modules.pop(other, None)
                del _local_modules[other]
            sys.path[:] = [place for place in sys.path if place != str(home)]
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
