"""Reading and writing run logs. docs/run-log.md describes the format."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness._fingerprint import fingerprint
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand, hash_value, read_json, write_text

__all__ = ["fingerprint_holds", "is_intact", "read_log", "read_logs"]

FORMAT = "mt-eval-run/1"

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_TEXT, _NUMBER = str | None, int | float | None
# What readers rely on. A list gives the shape of each item, and "*" that of each value.
_SHAPE = {
    **dict.fromkeys(["run_id", "created", "status", "condition"], str),
    "model": _TEXT,
    "corpus": {"id": str, "hash": str, "entry_count": int, "sharing": str}
    | dict.fromkeys(["version", "source_locale", "target_locale", "license"], _TEXT),
    "config": {
        "normalize": bool,
        "fold_spelling": bool,
        "working_folder": str,
        "temperature": _NUMBER,
        "batch_size": int,
        "options": {"*": dict},
    },
    "pipeline": [
        {"name": str, "version": str, "options": dict, "outside_fingerprint": list}
        | {"fingerprint": object, "details": dict}
    ],
    "resources": [{"role": str, "name": str, "path": _TEXT, "hash": str, "used_by": [str]}],
    "fingerprint": {"hash": str, "components": dict},
    "scores": {"composite": _NUMBER, "total": int, "errors": int},
    "missing": {"*": str},
    "signatures": {"*": str},
    "intervals": {"*": [_NUMBER]},
    "chance": {"composite": _NUMBER, "above_chance": bool | None},
    "breakdowns": {"*": [{"value": str, "entries": int, "scores": {"*": _NUMBER}}]},
    "before": {"*": {"*": _NUMBER}},
    "checks": {"copied_source": _NUMBER},
    "details": {"*": dict},
    "scoring": {"at": str, "spelling": str, "warnings": [str], "metrics": {"*": dict}},
    "warnings": [{"code": str, "message": str}],
    "totals": {"cost_usd": _NUMBER},
    "entries": [
        {"id": int | str, "index": int, "source": str, "references": [str], "predicted": str}
        | {"error": _TEXT, "metadata": dict, "extra": dict}
    ],
}


def read_log(path: str | Path) -> dict[str, Any]:
    """A run log or report, with its `log_path` added. Anything else raises InputError.

    One that mt-eval-harness wrote comes back in our format, scored afresh and marked `imported`.
    """
    path = Path(path)
    log = read_json(path)
    if _is_the_other_tools(log):
        from mt_eval_harness._imported import convert

        log = {"format": FORMAT} | convert(log, path)
        log["integrity"] = _integrity(log)
    found = log.get("format") if isinstance(log, dict) else None
    if isinstance(found, str) and found.startswith("mt-eval-run/") and found != FORMAT:
        raise InputError(
            f"{path} has the format {found}, which is newer than this. Upgrade mt-eval."
        )
    if found != FORMAT:
        raise InputError(f"{path} is not a run log. Give a file that `mt-eval run` wrote.")
    place = _misfit(log, _SHAPE)
    if place is None:
        place = next((key for key in ("entries", "pipeline") if not log[key]), None)
    if place is not None:
        raise InputError(
            f"{path} is damaged: {place.lstrip('.')} is missing or of the wrong type. "
            "Use the log as it was written."
        )
    return dict(log, log_path=str(path))


def read_logs(names: Iterable[str | Path], warn: Callable[[str], None]) -> list[dict[str, Any]]:
    """Each run once, as it was last scored. Among several files, one that is no log is skipped."""
    paths = [path for name in names for path in expand(name)]
    runs: dict[tuple[str, str], dict[str, Any]] = {}
    # report.json only repeats another file, whose name says more.
    for path in sorted(paths, key=lambda path: path.name == "report.json"):
        try:
            log = read_log(path)
        except InputError as error:
            if len(paths) == 1 or not path.exists():
                raise
            warn(f"Skipped: {error}")
            continue
        # A copy whose outputs were edited is another run, whatever its id says.
        key = log["run_id"], hash_value([entry["predicted"] for entry in log["entries"]])
        if key not in runs or _precedence(log) > _precedence(runs[key]):
            runs[key] = log
    if not runs:
        raise InputError("None of those files is a run log. Give files that `mt-eval run` wrote.")
    return list(runs.values())


def is_intact(log: Mapping[str, Any]) -> bool:
    """Whether the log is as it was written. This catches edits and accidents, not forgery."""
    return bool(log.get("integrity") == _integrity(log))


def fingerprint_holds(log: Mapping[str, Any]) -> bool:
    """Whether the stored fingerprint is the one that follows from the rest of the log."""
    return bool(log["fingerprint"] == fingerprint(log))


def write_log(log: dict[str, Any], path: Path) -> Path:
    """Seal the log and write it: the head indented, then one entry a line."""
    lines = list(map(_encode, log["entries"]))
    log["integrity"] = _integrity(log, lines)
    head = {key: value for key, value in log.items() if key not in ("entries", "log_path")}
    opening = json.dumps(head, ensure_ascii=False, allow_nan=False, indent=1).removesuffix("\n}")
    write_text(path, "".join([opening, ',\n "entries": [\n', ",\n".join(lines), "\n]\n}\n"]))
    return path


def is_ours(path: Path) -> bool:
    """Whether the file is in our format, so that a newer report may replace it."""
    try:
        log = read_json(path)
    except InputError:
        return False
    return isinstance(log, dict) and log.get("format") == FORMAT


def _is_the_other_tools(log: Any) -> bool:
    if not isinstance(log, dict) or "format" in log:
        return False
    marks = ({"harness_version"}, {"source_log"}, {"run_id", "results"}, {"run_id", "overall"})
    return any(mark <= log.keys() for mark in marks)


def _precedence(log: Mapping[str, Any]) -> tuple[int, str]:
    """The other tool's files are scored as they are read, so their time says nothing.

    Our report of one comes first, then its log, which alone has a version and token counts.
    """
    imported, scoring = log.get("imported"), log["scoring"]
    if isinstance(imported, dict) and not scoring.get("again"):
        return int(bool(imported.get("version"))), ""
    return 2, scoring["at"]


def _integrity(log: Mapping[str, Any], lines: Iterable[str] | None = None) -> str:
    """Of the head, and then of each entry as it is written."""
    head = {k: v for k, v in log.items() if k not in ("integrity", "log_path", "entries")}
    digest = hashlib.sha256(hash_value(head).encode())
    for line in map(_encode, log["entries"]) if lines is None else lines:
        digest.update(line.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()


def _misfit(value: Any, shape: Any) -> str | None:
    """The path to the first part that does not have its shape."""
    if isinstance(shape, list):
        if not isinstance(value, list):
            return ""
        for position, item in enumerate(value):
            if (place := _misfit(item, shape[0])) is not None:
                return f"[{position}]{place}"
    elif isinstance(shape, dict):
        if not isinstance(value, dict):
            return ""
        for key, part in (dict.fromkeys(value, shape["*"]) if "*" in shape else shape).items():
            if (place := _misfit(value[key], part) if key in value else "") is not None:
                return f".{key}{place}"
    elif not isinstance(value, shape):
        return ""
    return None
