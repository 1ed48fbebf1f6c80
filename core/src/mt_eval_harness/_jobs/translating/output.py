"""The file that a translation is written to. Nothing that was there before is lost."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from mt_eval_harness._log.model import RunLog
from mt_eval_harness._log.paths import located
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file, make_private_folder, relative


def encoded(content: str | bytes, start_of_input: bytes) -> bytes:
    if isinstance(content, bytes):
        return content
    for encoding in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if start_of_input.startswith(mark := "\ufeff".encode(encoding)):
            return mark + content.encode(encoding)
    return content.encode()


def files_of(log: RunLog, config: RunConfig) -> list[Path]:
    """Those that the run was made from, as far as its log tells."""
    code = [spec.rpartition(":")[0] for spec in (config.method or "", *config.stages)]
    used = [log.config.corpus_path, *(resource.path for resource in log.resources)]
    found = [located(log, path) for path in used if path]
    return [Path(path) for path in (*code, *found, config.fst) if path]


def check_not_input(target: os.stat_result, name: object, inputs: Iterable[Path | int]) -> None:
    """An input is a path, or the number of an open file."""
    for given in inputs:
        with contextlib.suppress(OSError):
            if os.path.samestat(target, os.stat(given)):  # noqa: PTH116
                raise InputError(f"{name} is an input, which is never overwritten. Choose another.")


class Output:
    """Checked at once, before any work."""

    def __init__(
        self, path: Path, inputs: Iterable[Path | int], cache: Path, holds_translations: bool
    ) -> None:
        self.path, self._cache, self._folder = path, cache, cache / "translations"
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give -o the name of a file.")
        if path.is_file():
            check_not_input(path.stat(), path, inputs)
        if holds_translations and self._is_someones():
            raise InputError(
                f"{path} is not as mt-eval wrote it, so it may hold a person's translations. Give "
                "it as the input, which keeps them, and choose another -o."
            )
        nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
        if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
            raise InputError(f"Cannot write {path}. Choose another place with -o.")

    def _is_someones(self) -> bool:
        is_filled = self.path.is_file() and self.path.stat().st_size > 0
        return is_filled and not (self._folder / f"written-{hash_file(self.path)}").exists()

    def make_way(self, new: bytes = b"") -> str | None:
        """Keep a copy of what is there, unless it is `new` itself, and say where the copy is."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.is_file() or self.path.read_bytes() in (b"", new):
                return None
            self._make_folder()
            copy = self._folder / f"{hash_file(self.path)[:8]}-{self.path.name}"
            shutil.copyfile(self.path, copy)
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error}. Choose another.") from None
        return f"The earlier {self.path.name} is kept as {relative(copy)}."

    def note_written(self) -> None:
        with contextlib.suppress(OSError, InputError):  # the next run would only be more careful
            if self.path.is_file():
                self._make_folder()
                (self._folder / f"written-{hash_file(self.path)}").touch()

    def _make_folder(self) -> None:
        make_private_folder(self._cache)
        make_private_folder(self._folder)
