"""The terms of a file of any kind, and changing them."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._corpora.load import open_corpus
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness._tables import memory
from mt_eval_harness._tables.marked_text import files_in, rows_in
from mt_eval_harness._terms import SharingTerms, sidecar_of, stated_terms, terms_of
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file, read_json, write_text
from mt_eval_harness.sharing import stricter


def check_can_mark(path: Path, sharing: Sharing | None) -> None:
    if not path.exists() or not path.name:
        raise InputError(f"There is no file {path}. Check the path.")
    now = terms_of(path)
    if sharing and stricter(now.sharing, sharing) != sharing:
        why = f", since {now.why}" if now.why else ""
        raise InputError(
            f"{path} is marked {now.sharing}{why}. If the text's owners agree to {sharing}, add "
            "--loosen."
        )


def mark(path: Path, terms: SharingTerms, encoding: str | None) -> Path:
    """Write the terms that are given into the file's sidecar, and return that."""
    given = {key: value for key in ("sharing", "license") if (value := getattr(terms, key))}
    sidecar = _write(path, given)
    if path.is_symlink():
        _write(path.resolve(), given)
    if terms.sharing and (stated := stated_terms(path).sharing) != terms.sharing:
        raise InputError(
            f"{path} is still {stated}: that stands in the file itself, or in the terms of a "
            "folder or another file beside it. Change it there."
        )
    for file in files_in(path) if terms.sharing else ():
        hashes, rows = _hashes(file), list(rows_in(file, encoding))
        if terms.sharing == "local-only":
            kind = memory.GIVEN if path.is_dir() else memory.BESIDE
            memory.remember(file.resolve(), kind, list(hashes), rows)
        elif memory.recall(_hashes(file), rows):
            memory.release(file.resolve(), list(hashes), rows)
    return sidecar


def _write(path: Path, given: dict[str, str]) -> Path:
    sidecar = sidecar_of(path)
    earlier = read_json(sidecar) if sidecar.exists() else {}
    if not isinstance(earlier, dict):
        raise InputError(f"{sidecar} does not hold terms. Move it away.")
    write_text(sidecar, json.dumps(earlier | given, indent=2) + "\n")
    return sidecar


def _hashes(path: Path) -> Iterator[str]:
    """Those by which a log may know it. An empty file is like any other."""
    if not path.stat().st_size:
        return
    yield hash_file(path)
    with contextlib.suppress(InputError):
        yield open_corpus(path, RunConfig(), Registry()).content_hash()
    with contextlib.suppress(InputError):
        no_corpus = Corpus(id="", entries=())
        yield Registry().helper("files").dictionary(path, RunConfig(), no_corpus, None).hash
