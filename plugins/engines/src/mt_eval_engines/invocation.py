"""A command line that a user gives as an option, and the files that decide what it does."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from mt_eval_harness.code import content_hash, imported_files
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, hash_value

_FOR_A_SHELL = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}


def short_hash(path: Path) -> str:
    return content_hash(path)[:16]


class Invocation:
    def __init__(self, owner: str, run: str, files: Sequence[Path], config: RunConfig) -> None:
        self.words, self._folder, self._config = _words(run, owner), Path.cwd(), config
        if not (found := shutil.which(self.words[0])):
            exists = Path(self.words[0]).is_file()
            raise InputError(
                f"{owner}.run: {self.words[0]} cannot be run. Name its interpreter first, or make "
                "it executable and give its path, as in ./NAME."
                if exists
                else f"{owner}.run: there is no program {self.words[0]} here or on the PATH."
            )
        program = Path(found).absolute()
        self._files = {program.name: program} | dict(self._named_files())
        self._files |= {f"files.{n}": path.absolute() for n, path in enumerate(files)}
        self._modules = self._python_modules()
        self.words[0] = str(program)

    def fingerprint(self) -> dict[str, Any]:
        found = {"files": {name: short_hash(path) for name, path in self._files.items()}}
        modules = sorted(short_hash(path) for path in self._modules)
        return found | ({"modules": hash_value(modules)[:16]} if modules else {})

    def _python_modules(self) -> list[Path]:
        """Those of the user's own that a script among its files imports, or that `-m` names."""
        named = [name.replace(".", "/") for flag, name in pairwise(self.words) if flag == "-m"]
        ends = ".py", "/__init__.py", "/__main__.py"
        mains = [
            path for n in named for end in ends if (path := self._folder / (n + end)).is_file()
        ]
        scripts = [path for path in self._files.values() if path.suffix == ".py"]
        return [
            *mains,
            *(module for main in mains for module in imported_files(main, self._folder)),
            *(module for script in scripts for module in imported_files(script)),
        ]

    def _named_files(self) -> Iterator[tuple[str, Path]]:
        """A log changes with each run, and so does a folder that we or others write in."""
        config = self._config
        written = self._folder, config.cache_dir, config.output_dir, tempfile.gettempdir()
        busy = [(self._folder / expanded(place)).resolve() for place in written]
        for position, word in enumerate(self.words[1:], 1):
            for name in filter(None, dict.fromkeys([word, word.partition("=")[2]])):
                path = self._folder / name
                try:
                    is_file, is_folder = path.is_file(), path.is_dir()
                except OSError:  # too long to be a file's name
                    continue
                is_busy = is_folder and any(place.is_relative_to(path.resolve()) for place in busy)
                if (is_file and path.suffix != ".log") or (is_folder and not is_busy):
                    yield f"{path.name} (argument {position})", path


def _words(run: str, owner: str) -> list[str]:
    try:
        words = shlex.split(run)
    except ValueError as error:
        raise InputError(f"{owner}.run cannot be read: {error}. Check its quotes.") from None
    if not words or "\0" in run:
        raise InputError(f"Name the program: --set {owner}.run='PROGRAM ARGUMENTS'.")
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "_", run).split()
    if signs := [word for word in unquoted if word in _FOR_A_SHELL]:
        raise InputError(
            f"{owner}.run has {signs[0]}, but no shell reads it. Put the steps in a script, and "
            "name that. To pass the sign on as it is, put it in quotes."
        )
    return [str(expanded(word)) if word.startswith("~/") else word for word in words]
