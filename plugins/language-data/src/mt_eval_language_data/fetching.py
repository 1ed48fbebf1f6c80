"""Showing a benchmark's terms, asking, getting its files, and saving it."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder, write_text
from mt_eval_harness.terminal import echo, wrapped
from mt_eval_language_data.benchmark import Download, sha256
from mt_eval_language_data.downloading import MOST_BYTES, download


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


class Absent(InputError):
    """The folders that were given do not have a file."""


class Origin:
    """Where files come from: these folders, or with none, their addresses. Each is read once."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self.folders = folders
        self._read: dict[str, bytes] = {}
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"{folder} is not a folder. Give the one that holds the files.")

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in sorted(path for folder in self.folders for path in folder.rglob("*")):
            found[path.name].append(path)
        return found

    def read(self, benchmark: Download, name: str) -> bytes:
        if (hash_ := benchmark.files[name]) not in self._read:
            get = self._copied if self.folders else _downloaded
            self._read[hash_] = get(benchmark, name)
        return self._read[hash_]

    def _copied(self, benchmark: Download, name: str) -> bytes:
        """Each language of a shared task has files of the same names, so the hash picks one."""
        address, wrong = benchmark.base_url + name, None
        advice = f"Save it from {address}"
        for file in filter(Path.is_file, self._by_name.get(Path(name).name, ())):
            try:
                with file.open("rb") as stream:
                    data = stream.read(MOST_BYTES)
            except OSError as error:
                raise InputError(f"Cannot read {file}: {error.strerror}. {advice}") from None
            if benchmark.is_original(name, data):
                return data
            if Path(name).parent.name in ("", file.parent.name) or file.parent in self.folders:
                why = _mismatch(benchmark, name, data)
                wrong = wrong or f"{file} is not the published file: {why}"
        if wrong:
            raise InputError(f"{wrong}. Nothing was saved. {advice}")
        raise Absent(f"{' or '.join(map(str, self.folders))} has no {name}. {advice}")


def fetch(
    benchmark: Download, path: Path, origin: Origin | None = None, *, accepted: bool = False
) -> None:
    """Write the benchmark to `path`, whole or not at all."""
    origin = origin or Origin()
    check_free(benchmark, path)
    ask(benchmark.id, benchmark.terms, origin, accepted)
    save(benchmark, path, origin)


def check_free(benchmark: Download, path: Path) -> None:
    if path.exists() and not _agrees(f"{path} exists and is not {benchmark.id}. Replace it?"):
        raise InputError(
            f"{path} exists and is not {benchmark.id}, so it was left alone. Move or rename it, "
            "then run this again."
        )


def ask(name: str, terms: Sequence[str], origin: Origin, accepted: bool) -> None:
    echo(f"The terms of {name}\n", err=True)
    for paragraph in terms:
        echo(wrapped(paragraph, "  ", "  ") + "\n", err=True)
    if not accepted and not _agrees("Do you accept these terms?"):
        source = "".join(f' --from "{folder}"' for folder in origin.folders)
        raise InputError(
            "The terms were not accepted, so nothing was saved. If you accept them, run: "
            f"mt-eval data get {name}{source} --accept-terms"
        )


def save(benchmark: Download, path: Path, origin: Origin) -> None:
    try:
        document = benchmark.build([origin.read(benchmark, name) for name in benchmark.files])
    except UnicodeDecodeError:
        raise InputError(f"A file of {benchmark.id} is not UTF-8, so nothing was saved.") from None
    if path.parent.resolve() != Path.cwd():  # git must not be told to ignore a whole project
        make_private_folder(path.parent)
    write_text(path, json.dumps(document, ensure_ascii=False, indent=1) + "\n")


def _agrees(question: str) -> bool:
    try:
        return at_terminal() and click.confirm(question, err=True)
    except click.Abort:
        return False


def _downloaded(benchmark: Download, name: str) -> bytes:
    url = benchmark.base_url + name
    advice = (
        f"Try again, or save {' and '.join(benchmark.files)} in a folder yourself and run: "
        f"{benchmark.command} --from FOLDER"
    )
    data = download(url, advice)
    if sha256(data) != benchmark.files[name]:
        raise InputError(
            f"{url} did not give the published file: {_mismatch(benchmark, name, data)}. A "
            f"network's sign-in page or filter can cause this. Nothing was saved. {advice}"
        )
    return data


def _mismatch(benchmark: Download, name: str, data: bytes) -> str:
    return f"its SHA-256 hash is {sha256(data)}, not {benchmark.files[name]}"
