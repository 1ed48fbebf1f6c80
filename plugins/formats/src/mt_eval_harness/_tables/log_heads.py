"""Reading the head of a log, and not its entries. No seal is checked."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mt_eval_harness._log.convert import head_of
from mt_eval_harness._log.model import FORMAT, Head
from mt_eval_harness._log.store import ENTRIES_OPENING
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json

_CORPUS_HASH = re.compile(rb'\n  "hash": "(\w{64})",\n  "source_hash"')
_START, _BLOCK = 2**11, 2**16
_MOST_BLOCKS = 64


def read_head(path: Path) -> Head | None:
    """None if the file is not a sound log in our format."""
    with contextlib.suppress(OSError, ValueError, RecursionError, InputError):
        document = _start_of(path)
        if isinstance(document, dict) and document.get("format") == FORMAT:
            return head_of(document | {"log_path": str(path)})
    return None


def _start_of(path: Path) -> Any:
    with path.open("rb") as file:
        start = file.read(_BLOCK)
        if FORMAT.encode() not in start:
            return None
        for _ in range(_MOST_BLOCKS):
            head, opening, _ = start.partition(ENTRIES_OPENING.encode())
            if opening and b'\n "totals"' in head:
                return json.loads(head + b"}")
            start += file.read(_BLOCK)
    return read_json(path)  # another program has saved it


def corpus_hash(path: Path) -> str | None:
    """A quick look at the start of a log, to pass over those of other corpora."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        if found := _CORPUS_HASH.search(file.read(_START)):
            return found[1].decode()
    head = read_head(path)
    return head.corpus.hash if head else None


def heads_in(folder: Path) -> Iterator[Head]:
    """Of each log in the folder or below it."""
    return filter(None, map(read_head, sorted(filter(Path.is_file, folder.rglob("*.json")))))
