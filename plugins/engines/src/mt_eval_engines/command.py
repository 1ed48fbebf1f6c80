"""The method `command`."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import attrs

from mt_eval_engines.program import Program, ProgramOptions
from mt_eval_harness.code import imported_files
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, hash_value
from mt_eval_harness.options import option

_FOR_A_SHELL = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}


@attrs.frozen(kw_only=True)
class _Options(ProgramOptions):
    run: str = option("", "the program and its arguments; no shell reads them", needs_trust=True)
    files: tuple[Path, ...] = option((), "other files or folders that decide its output")
    copies: int = option(1, "how many copies of it may run at once", minimum=1, fingerprint=False)
    price: float = option(
        0.0, "what a million characters cost, in US dollars", minimum=0, fingerprint=False
    )


class Command(Program):
    """Any program that reads lines and writes one line for each."""

    name = "command"
    Options = _Options
    opaque = True
    cut_at = re.compile(r"([\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+)")
    ending, unit = "\n", "line"

    def __init__(self, options: _Options, context: Context) -> None:
        super().__init__(options, context)
        self._context = context
        self.price, self.most_at_once = options.price, options.copies
        self._words = _words(options.run)
        if not (found := shutil.which(self._words[0])):
            exists = Path(self._words[0]).is_file()
            raise InputError(
                f"command.run: {self._words[0]} cannot be run. Name its interpreter first, or make "
                "it executable and give its path, as in ./NAME."
                if exists
                else f"command.run: there is no program {self._words[0]} here or on the PATH."
            )
        program = Path(found).absolute()
        self._files = {program.name: program} | dict(self._named_files())
        self._files |= {f"files.{n}": path.absolute() for n, path in enumerate(options.files)}
        self._modules = self._python_modules()
        self._words[0] = str(program)

    def parts_of(self, output: str) -> list[str]:
        lines = output.removesuffix("\n").split("\n") if output else []
        return [line.removesuffix("\r") for line in lines]

    def fingerprint(self) -> dict[str, Any]:
        found = {"files": {name: self.hash_of(path) for name, path in self._files.items()}}
        modules = sorted(map(self.hash_of, self._modules))
        return found | ({"modules": hash_value(modules)[:16]} if modules else {})

    def _python_modules(self) -> list[Path]:
        """Those of the user's own that a script among its files imports, or that `-m` names."""
        named = [name.replace(".", "/") for flag, name in pairwise(self._words) if flag == "-m"]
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
        config = self._context.config
        written = self._folder, config.cache_dir, config.output_dir, tempfile.gettempdir()
        busy = [(self._folder / expanded(place)).resolve() for place in written]
        for position, word in enumerate(self._words[1:], 1):
            for name in filter(None, dict.fromkeys([word, word.partition("=")[2]])):
                path = self._folder / name
                try:
                    is_file, is_folder = path.is_file(), path.is_dir()
                except OSError:  # too long to be a file's name
                    continue
                is_busy = is_folder and any(place.is_relative_to(path.resolve()) for place in busy)
                if (is_file and path.suffix != ".log") or (is_folder and not is_busy):
                    yield f"{path.name} (argument {position})", path


def _words(run: str) -> list[str]:
    try:
        words = shlex.split(run)
    except ValueError as error:
        raise InputError(f"command.run cannot be read: {error}. Check its quotes.") from None
    if not words or "\0" in run:
        raise InputError("Name the program: --set command.run='PROGRAM ARGUMENTS'.")
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "_", run).split()
    if signs := [word for word in unquoted if word in _FOR_A_SHELL]:
        raise InputError(
            f"command.run has {signs[0]}, but no shell reads it. Put the steps in a script, and "
            "name that. To pass the sign on as it is, put it in quotes."
        )
    return [str(expanded(word)) if word.startswith("~/") else word for word in words]
