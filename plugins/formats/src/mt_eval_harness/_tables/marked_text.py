"""Knowing local-only text again, in a copy, a named corpus or a log."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness import limits
from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness._tables import memory
from mt_eval_harness._tables.formats import is_table, read_table, sheets_in
from mt_eval_harness._tables.names import REFERENCE
from mt_eval_harness._tables.table import ReadOptions
from mt_eval_harness._terms import (
    Rows,
    SharingTerms,
    has_local_mark,
    sidecar_of,
    stated_terms,
)
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file, read_json, read_lines, read_toml, suffix_of


def terms_with_past(
    path: Path, stated: SharingTerms, rows: Rows | None, given: Sharing | None, encoding: str | None
) -> SharingTerms:
    """Local-only text is remembered, and any other is looked up."""
    real = Path(os.path.realpath(path))
    rows = rows_in(path, encoding) if rows is None else rows
    if "local-only" in (stated.sharing, given):
        is_beside = has_local_mark(sidecar_of(path))
        # A mark inside a file goes wherever the file does.
        if given == "local-only" or is_beside or not has_local_mark(path):
            kind = memory.BESIDE if is_beside else memory.GIVEN
            memory.remember(real, kind, _hashes(path), rows, anew=given == "local-only")
        return stated
    if memory.is_empty() or not (found := still_marked(memory.recall(_hashes(path), rows), real)):
        return stated
    origin = min(found, key=lambda origin: origin.kind == memory.WITHHELD)
    why = f"it holds text of {origin.path}, which was marked so"
    if is_speakers := origin.kind == memory.WITHHELD:
        why = f"it holds an entry that a speaker in {origin.path} said should not be shared"
    return SharingTerms("local-only", stated.license, why, is_speakers)


def _hashes(path: Path) -> list[str]:
    """A pipe can be read only once, and an empty file is like any other."""
    return [hash_file(path)] if path.is_file() and path.stat().st_size else []


def still_marked(
    origins: Iterable[memory.Origin], holder: Path | None = None
) -> list[memory.Origin]:
    """Less those whose terms file has since been loosened by hand. `holder` has their text."""
    kept = []
    for origin in origins:
        path = Path(origin.path)
        is_loosened = (
            origin.kind == memory.BESIDE
            and sidecar_of(path).is_file()
            and stated_terms(path, {}).sharing in ("open", "no-training")
            and (path == holder or _hashes(path) == [origin.hash])
        )
        if is_loosened:
            memory.forget(origin)
        else:
            kept.append(origin)
    return kept


def is_withheld(entries: Iterable[Entry]) -> bool:
    """Whether a speaker keeps any of them from being shared."""
    known = memory.recall((), ([entry.source, *entry.references] for entry in entries))
    return any(origin.kind == memory.WITHHELD for origin in known)


def is_log_marked(log: RunLog, withheld: bool) -> bool:
    hashes = [log.corpus.hash, *(resource.hash for resource in log.resources)]
    by_text = memory.recall((), _rows(log))
    if log.corpus.sharing == "open" and log.config.corpus_path == log.corpus.id:
        by_text = [origin for origin in by_text if origin.kind == memory.WITHHELD]  # it is public
    found = [*by_text, *memory.recall(hashes, ()), *memory.recall((), _notes(log))]
    return any(withheld or origin.kind != memory.WITHHELD for origin in still_marked(found))


def _rows(log: RunLog) -> Iterator[list[str]]:
    return ([entry.source, *entry.references] for entry in log.entries)


def _notes(log: RunLog) -> Iterator[list[str]]:
    """Stages note the examples and terms that they used."""
    for entry in log.entries:
        own = {entry.source, *entry.references}
        yield [text for text in (entry.predicted, *strings_in(entry.metadata)) if text not in own]


_ABOUT = ("description", "license", "licence", "credit", "sharing", "transmission")


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's visible files."""
    if not path.is_dir():
        return [path]
    found = (file for file in sorted(path.rglob("*")) if file.is_file())
    return [file for file in found if "/." not in f"/{file.relative_to(path).as_posix()}"]


def rows_in(path: Path, encoding: str | None = None) -> Iterator[list[str]]:
    """None for a file that is no text, or is faulty: whoever needs its content reports that."""
    for file in files_in(path):
        with contextlib.suppress(InputError, OSError):
            if file.is_file() and file.stat().st_size <= limits.FILE_BYTES:
                yield from _rows_of_file(file, encoding)


def _rows_of_file(path: Path, encoding: str | None) -> list[list[str]]:
    suffix, config = suffix_of(path), RunConfig(encoding=encoding)
    with contextlib.suppress(InputError):
        if len(sheets := sheets_in(path, config)) > 1:
            return [list(filter(None, cells)) for sheet in sheets for _, cells in sheet.lines]
        if is_table(path):
            table = read_table(path, ReadOptions(config, REFERENCE))
            if table.named or suffix != ".json":
                return list(table.texts())
    if suffix in (".json", ".toml"):
        document = read_json(path) if suffix == ".json" else read_toml(path)
        return [[text] for text in strings_in(document)]
    for format_ in kept_registry().all("documents"):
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
