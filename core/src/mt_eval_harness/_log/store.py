"""A log's file and its seal. The seal is of the dict, since it covers the keys' order too."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness._base.decoding import decode, parse_json
from mt_eval_harness._log.model import FORMAT, RunLog
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, read_bytes, read_json, write_bytes
from mt_eval_harness.limits import LOG_BYTES

ENTRIES_OPENING = ',\n "entries": [\n'
_CLOSING = b"\n]\n}\n"
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def integrity(log: Mapping[str, Any], lines: Iterable[bytes] | None = None) -> str:
    """Of the head, and then of each entry as it is written."""
    head = {k: v for k, v in log.items() if k not in ("integrity", "log_path", "entries")}
    digest = hashlib.sha256(hash_value(head).encode())
    for line in _lines(log) if lines is None else lines:
        digest.update(line)
    return digest.hexdigest()


def _lines(log: Mapping[str, Any]) -> Iterator[bytes]:
    return (_encode(entry).encode("utf-8", "surrogatepass") for entry in log["entries"])


def is_intact(log: Mapping[str, Any]) -> bool:
    """Whether the log is as it was written. This catches edits and accidents, not forgery."""
    return bool(log.get("integrity") == integrity(log))


def is_as_written(log: RunLog) -> bool:
    return log.is_sealed or is_intact(log.stored)


def read_sealed(path: Path) -> tuple[Any, bool]:
    """A file's JSON, and whether its own lines bear out its seal, so that none is written again."""
    data = read_bytes(path, LOG_BYTES, unpack=True)
    log = parse_json(decode(data, path, None), path)
    start = data.find(ENTRIES_OPENING.encode())
    if start < 0 or not isinstance(log, dict) or not data.endswith(_CLOSING):
        return log, False
    lines = data[start + len(ENTRIES_OPENING) : -len(_CLOSING)].split(b",\n")
    return log, log.get("integrity") == integrity(log, lines)


def write_log(log: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Seal the log and write it: the head indented, then one entry a line. Returns it as read."""
    lines = list(_lines(log))
    head = {key: value for key, value in log.items() if key not in ("entries", "log_path")}
    head["integrity"] = integrity(log, lines)
    opening = json.dumps(head, ensure_ascii=False, allow_nan=False, indent=1).removesuffix("\n}")
    write_bytes(path, (opening + ENTRIES_OPENING).encode(), b",\n".join(lines), _CLOSING)
    return {**log, "integrity": head["integrity"], "log_path": str(path)}


def is_ours(path: Path) -> bool:
    """Whether the file is in our format, so that a newer report may replace it."""
    try:
        log = read_json(path)
    except InputError:
        return False
    return isinstance(log, dict) and log.get("format") == FORMAT
