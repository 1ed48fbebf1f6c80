"""The text of any file, as rows of cells, by which its terms are remembered."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness import limits
from mt_eval_harness._corpora.formats import is_table, read_table, sheets_in
from mt_eval_harness._corpora.names import REFERENCE
from mt_eval_harness._corpora.table import ReadOptions
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_lines, read_toml, suffix_of

_ABOUT = ("description", "license", "licence", "credit", "sharing", "transmission")


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's visible files."""
    if not path.is_dir():
        return [path]
    found = (file for file in sorted(path.rglob("*")) if file.is_file())
    return [file for file in found if "/." not in f"/{file.relative_to(path).as_posix()}"]


def rows_in(path: Path, registry: Registry, encoding: str | None = None) -> Iterator[list[str]]:
    """None for a file that is no text, or is faulty: whoever needs its content reports that."""
    for file in files_in(path):
        with contextlib.suppress(InputError, OSError):
            if file.is_file() and file.stat().st_size <= limits.FILE_BYTES:
                yield from _rows(file, registry, encoding)


def _rows(path: Path, registry: Registry, encoding: str | None) -> list[list[str]]:
    suffix, config = suffix_of(path), RunConfig(encoding=encoding)
    with contextlib.suppress(InputError):
        if len(sheets := sheets_in(path, config, registry)) > 1:
            return [list(filter(None, cells)) for sheet in sheets for _, cells in sheet.lines]
        if is_table(path, config, registry):
            table = read_table(path, ReadOptions(config, REFERENCE), registry)
            if table.named or suffix != ".json":
                return list(table.texts())
    if suffix in (".json", ".toml"):
        document = read_json(path) if suffix == ".json" else read_toml(path)
        return [[text] for text in strings_in(document)]
    for format_ in registry.all("documents"):
        if suffix in format_.factory.suffixes:
            return [[passage.text] for passage in format_.factory.read(path, encoding).passages]
    return [line.split("\t") for line in read_lines(path, encoding) if line.strip()]


def strings_in(value: Any) -> Iterator[str]:
    """Less what describes the text, which other files may well say too."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from () if key in _ABOUT else strings_in(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item)
