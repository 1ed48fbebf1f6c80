"""The file that a translation is written to. Nothing that was there before is lost."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._tables import memory
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import (
    hash_file,
    hash_value,
    make_private_folder,
    read_json,
    relative,
    write_text,
)

_FORMAT = "mt-eval-written/1"


def encoded(content: str | bytes, start_of_input: bytes) -> bytes:
    if isinstance(content, bytes):
        return content
    for encoding in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if start_of_input.startswith(mark := "\ufeff".encode(encoding)):
            return mark + content.encode(encoding)
    return content.encode()


def check_not_input(target: os.stat_result, name: object, inputs: Iterable[Path | int]) -> None:
    """An input is a path, or the number of an open file."""
    for given in inputs:
        with contextlib.suppress(OSError):
            if os.path.samestat(target, os.stat(given)):  # noqa: PTH116
                raise InputError(f"{name} is an input, which is never overwritten. Choose another.")


class Output:
    """Checked at once, before any work. With `can_merge`, it may hold a person's edits."""

    def __init__(
        self, path: Path, inputs: Iterable[Path | int], cache: Path, can_merge: bool
    ) -> None:
        self.path, self._cache, self._folder = path, cache, cache / "translations"
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give -o the name of a file.")
        if path.is_file():
            check_not_input(path.stat(), path, inputs)
        self._note = self._folder / f"of-{hash_value(str(path.resolve()))[:32]}.json"
        note = read_json(self._note) if self._note.is_file() else {}
        note = note if isinstance(note, dict) and note.get("format") == _FORMAT else {}
        self.record: Any = note.get("record")
        """What the document said that it wrote, the last time."""
        self._found = self._hash()
        is_ours = self._found in (None, *note.get("hashes", ()))
        is_ours |= (self._folder / f"written-{self._found}").exists()  # the note of 0.2.0
        self.is_someones = not is_ours
        if self.is_someones and not can_merge:
            raise InputError(
                f"{path} is not as mt-eval wrote it, so it may hold a person's work. Choose "
                "another -o, or move that file away."
            )
        nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
        if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
            raise InputError(f"Cannot write {path}. Choose another place with -o.")

    def _hash(self) -> str | None:
        return hash_file(self.path) if self.path.is_file() and self.path.stat().st_size else None

    def make_way(self, new: bytes = b"", keeps_copy: bool = True) -> str | None:
        """Keep a copy of what is there, unless it is `new` itself, and say where the copy is."""
        if self._hash() != self._found:
            raise InputError(
                f"{self.path} was changed meanwhile, so it is left as it is. Give the same command "
                "again."
            )
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not (self._found and keeps_copy) or self.path.read_bytes() == new:
                return None
            self._make_folder()
            copy = self._folder / f"{self._found[:8]}-{self.path.name}"
            shutil.copyfile(self.path, copy)
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error}. Choose another.") from None
        return f"The earlier {self.path.name} is kept as {relative(copy)}."

    def note_written(self, hashes: Sequence[str], record: Any = None) -> None:
        """A file with one of those hashes is wholly ours."""
        with contextlib.suppress(InputError):  # the next run would only be more careful
            self._make_folder()
            write_text(
                self._note, json.dumps({"format": _FORMAT, "hashes": hashes, "record": record})
            )

    def _make_folder(self) -> None:
        make_private_folder(self._cache)
        make_private_folder(self._folder)


def pass_terms_on(path: Path, texts: Sequence[str]) -> None:
    """For a local-only translation. `texts` are those that are new in it."""
    if texts and path.is_file():
        rows = ([text] for text in texts)
        memory.remember(path.resolve(), memory.GIVEN, [hash_file(path)], rows)
