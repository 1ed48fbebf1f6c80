"""A log's file and its seal. The seal is of the dict, since it covers the keys' order too."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness._log.model import FORMAT
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, read_json, write_text

ENTRIES_OPENING = ',\n "entries": [\n'
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def integrity(log: Mapping[str, Any], lines: Iterable[str] | None = None) -> str:
    """Of the head, and then of each entry as it is written."""
    head = {k: v for k, v in log.items() if k not in ("integrity", "log_path", "entries")}
    digest = hashlib.sha256(hash_value(head).encode())
    for line in map(_encode, log["entries"]) if lines is None else lines:
        digest.update(line.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()


def is_intact(log: Mapping[str, Any]) -> bool:
    """Whether the log is as it was written. This catches edits and accidents, not forgery."""
    return bool(log.get("integrity") == integrity(log))


def write_log(log: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Seal the log and write it: the head indented, then one entry a line. Returns it as read."""
    lines = list(map(_encode, log["entries"]))
    head = {key: value for key, value in log.items() if key not in ("entries", "log_path")}
    head["integrity"] = integrity(log, lines)
    opening = json.dumps(head, ensure_ascii=False, allow_nan=False, indent=1).removesuffix("\n}")
    write_text(path, "".join([opening, ENTRIES_OPENING, ",\n".join(lines), "\n]\n}\n"]))
    return {**log, "integrity": head["integrity"], "log_path": str(path)}


def is_ours(path: Path) -> bool:
    """Whether the file is in our format, so that a newer report may replace it."""
    try:
        log = read_json(path)
    except InputError:
        return False
    return isinstance(log, dict) and log.get("format") == FORMAT
