"""Writing the plugin's folder: whole, or not at all."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from mt_eval_harness.errors import InputError

_OURS = (
    r"method\.json|README\.md|measured\.json|mt_eval_method\.py|coaching/.*\.json|__pycache__/.*"
)


def write(folder: Path, files: Mapping[str, object], force: bool) -> list[Path]:
    """Anything but text is written as JSON."""
    texts = {
        name: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False, indent=2) + "\n"
        for name, v in files.items()
    }
    _check_no_key(texts)
    if exists := os.path.lexists(folder):
        _check_replaceable(folder, force)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".export-") as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for name, text in texts.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(text.encode())
        try:
            if exists:
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
    return [folder / name for name in texts]


def _check_replaceable(folder: Path, force: bool) -> None:
    if not force:
        raise InputError(f"{folder} exists. Give another --name, or --force to replace it.")
    names = [p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir()]
    foreign = [name for name in names if not re.fullmatch(_OURS, name)]
    if folder.is_symlink() or not folder.is_dir() or (names and "method.json" not in names):
        raise InputError(f"{folder} is not an earlier export. Move it, or give another --name.")
    if foreign:
        raise InputError(f"{folder} holds {min(foreign)}, which no export wrote. Move it first.")


def _check_no_key(texts: Mapping[str, str]) -> None:
    keys = [
        re.escape(value.strip())
        for name, value in os.environ.items()
        if re.search("(?i)(KEY|TOKEN|SECRET|PASSWORD)$", name) and len(value.strip()) >= 16
    ]
    pattern = re.compile("|".join([r"\bsk-(?:or|ant|proj)-[A-Za-z0-9_-]{8,}", *keys]))
    for name, text in texts.items():
        if pattern.search(text):
            raise InputError(
                f"{name} would hold a key. Take it out of the coaching, dictionary or endpoint."
            )
