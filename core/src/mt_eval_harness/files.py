"""Reading and writing users' files, with errors that say what to do next."""

import codecs
import glob
import hashlib
import json
import os
import secrets
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError

__all__ = [
    "hash_file",
    "hash_value",
    "make_private_folder",
    "read_json",
    "read_lines",
    "read_text",
    "user_folder",
    "write_text",
]

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark and with every line end as LF."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from None
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save it as UTF-8."
        ) from None
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path) -> list[str]:
    """The file's lines. U+2028, U+0085 and form feeds end no line."""
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno + first_line - 1}, column {error.colno}"
        raise InputError(f"{path}, {place}: not valid JSON ({error.msg}). Fix it there.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: its JSON is nested too deeply, or a number is huge.") from None


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically: a reader sees the old file or the new one, whole."""
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    finally:
        if temporary.exists():
            temporary.unlink()


def make_private_folder(folder: Path) -> None:
    """Make sure a writable folder exists. A new or empty one tells git to ignore it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            (folder / ".gitignore").write_text("# Holds corpus text.\n*\n", encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another."
        ) from None
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write in the folder {folder}. Choose another.")


def user_folder() -> Path:
    """For what belongs to the user and not to one project. `MT_EVAL_HOME` moves it."""
    import platformdirs

    return Path(os.environ.get("MT_EVAL_HOME") or platformdirs.user_data_path("mt-eval-arena"))


def hash_file(path: Path) -> str:
    """The SHA-256 of a file, or of the names and contents of a folder's visible files."""
    try:
        if path.is_dir():
            names = sorted(p.relative_to(path).as_posix() for p in path.rglob("*") if p.is_file())
            visible = [name for name in names if "/." not in f"/{name}"]
            return hash_value([[name, hash_file(path / name)] for name in visible])
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(path, error) from None


def hash_value(value: object) -> str:
    """The SHA-256 of a value's canonical JSON."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def expand(name: str | Path) -> list[Path]:
    """The files that a pattern matches, since Windows shells leave patterns as they are."""
    path = Path(name).expanduser()
    matches = [] if path.exists() else sorted(glob.glob(str(path)))  # noqa: PTH207
    return [Path(match) for match in matches] or [path]


def relative(path: str | Path, start: Path | None = None) -> str:
    """The path as a log records it: from the working folder, with forward slashes."""
    try:
        return Path(os.path.relpath(Path(path).expanduser(), start)).as_posix()
    except ValueError:  # on another Windows drive
        return Path(path).as_posix()


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")
