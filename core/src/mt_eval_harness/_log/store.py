"""A log's fingerprint, its seal and its file.

The fingerprint is a hash of all that decides a run's scores, and of nothing else. The seal is of
the dict, since it covers the keys' order too.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._log.model import Facts, Fingerprint, Layer
from mt_eval_harness.files import decode, hash_value, parse_json, read_bytes, write_bytes
from mt_eval_harness.language import language_code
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


def fingerprint(facts: Facts, chosen: Sequence[int], spelling: str) -> Fingerprint:
    """`chosen` are the entries' places in the corpus. No output or score is needed."""
    corpus, config, own = facts.corpus, facts.config, facts.pipeline[0].fingerprint
    sampling = {"temperature": config.temperature, "batch_size": config.batch_size}
    components = {
        "corpus": corpus.hash,
        "ids": "all" if len(chosen) == corpus.entry_count else hash_value(chosen),
        "source_locale": corpus.source_locale and language_code(corpus.source_locale),
        "target_locale": corpus.target_locale and language_code(corpus.target_locale),
        "normalize": config.normalize,
        "spelling": {"rules": spelling, "folded": config.fold_spelling},
        "model": facts.model,
        "sampling": sampling | ({"folds": config.folds} if config.folds else {}),
        "prompt": own.get("prompt") if isinstance(own, dict) else None,
        "pipeline": [_of_layer(layer) for layer in facts.pipeline],
        "resources": sorted(map(list, {(r.role, r.hash) for r in facts.resources})),
    }
    return Fingerprint(hash_value(components), components)


def _of_layer(layer: Layer) -> dict[str, Any]:
    behind = {"code": layer.code, "files": sorted(layer.files.values())}
    return {key: value for key, value in behind.items() if value} | {
        "name": layer.name,
        "version": layer.version,
        "fingerprint": layer.fingerprint,
        "options": layer.deciding_options,
    }
