"""Reading and writing users' files, with errors that say what to do next."""

import codecs
import gc
import glob
import hashlib
import json
import os
import secrets
import tomllib
from pathlib import Path
from typing import Any

from mt_eval_harness import _limits
from mt_eval_harness.errors import InputError

__all__ = [
    "expand",
    "hash_file",
    "hash_value",
    "make_private_folder",
    "read_bytes",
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


def read_bytes(path: Path, limit: int = _limits.FILE_BYTES) -> bytes:
    try:
        size = path.stat().st_size
        _limits.check_size(path, size, limit)
        with path.open("rb") as file:
            data = file.read() if size else file.read(limit + 1)  # a pipe has no size
    except OSError as error:
        raise _unreadable(path, error) from None
    _limits.check_size(path, len(data), limit)
    return data


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text, without byte-order marks and with every line end as LF.

    `encoding` is for a file that is not Unicode. None is ever guessed.
    """
    return decode(read_bytes(path), path, encoding)


def decode(data: bytes, path: Path, encoding: str | None) -> str:
    marked = next((name for bom, name in _BOMS if data.startswith(bom)), None)
    even, odd = data[:400:2].count(0), data[1:400:2].count(0)
    if not marked and max(even, odd) > len(data[:400]) / 8 > 2 * min(even, odd):
        marked = "utf-16-le" if odd > even else "utf-16-be"  # no other text has these zeros
    if encoding and not marked and encoding.lower().replace("-", "").startswith("utf16"):
        marked = encoding if 0 in data else None
    try:
        text = data.decode(marked or "utf-8")
    except UnicodeDecodeError as error:
        text = _decode_legacy(data, path, None if marked else encoding, error.start)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}, line {line}: a NUL byte, so this is not plain text. Save it as UTF-8."
        )
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")


def _decode_legacy(data: bytes, path: Path, encoding: str | None, fault: int) -> str:
    try:
        if encoding:
            return data.decode(encoding)
    except LookupError:
        raise InputError(f"No encoding is called '{encoding}'. Try cp1252 or mac_roman.") from None
    except UnicodeError as error:
        fault = getattr(error, "start", fault)
    near = data[max(0, fault - 20) : fault + 20].decode("cp1252", "replace")
    raise InputError(
        f"{path}, line {data.count(10, 0, fault) + 1}: this is not {encoding or 'UTF-8'} text. As "
        f"Windows-1252 it reads {near!r}. If that is right, give --encoding cp1252; or else "
        "name its encoding there, or save it as UTF-8."
    )


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """The file's lines. U+2028, U+0085 and form feeds end no line."""
    text = read_text(path, encoding)
    return text.removesuffix("\n").split("\n") if text else []


def read_json(path: Path) -> Any:
    """For files as large as a run log."""
    return parse_json(decode(read_bytes(path, _limits.LOG_BYTES), path, None), path)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno + first_line - 1}, column {error.colno}"
        raise InputError(f"{path}, {place}: not valid JSON ({error.msg}). Fix it there.") from None
    except RecursionError:
        raise _limits.too_deep(path) from None
    except ValueError:
        raise InputError(f"{path} holds a number too long to read. Put it in quotes.") from None
    level = [value]
    for _ in range(_limits.NESTING + 1):
        # The collector's own listing of what containers hold is far quicker than a walk.
        level = gc.get_referents(*level)
        if not level:
            return value
    raise _limits.too_deep(path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise _limits.too_deep(path) from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Fix it there.") from None
    _limits.check_nesting(path, document)
    return document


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
