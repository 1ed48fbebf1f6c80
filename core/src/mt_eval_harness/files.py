"""Reading and writing users' files, with errors that say what to do next."""

import contextlib
import glob
import gzip
import hashlib
import io
import json
import os
import secrets
import tomllib
import zlib
from pathlib import Path
from typing import Any, TypeVar

from mt_eval_harness import limits
from mt_eval_harness._base.decoding import decode, parse_json, split_lines
from mt_eval_harness.errors import InputError

__all__ = [
    "expand",
    "expanded",
    "hash_file",
    "hash_value",
    "make_private_folder",
    "read_bytes",
    "read_json",
    "read_lines",
    "read_text",
    "read_toml",
    "structure",
    "user_folder",
    "write_text",
]

T = TypeVar("T")

_GZIP = b"\x1f\x8b"
_IGNORE_ALL, _CLOSED = "# Holds corpus text.\n*\n", 0o700


def read_bytes(path: Path, limit: int = limits.FILE_BYTES, *, unpack: bool = False) -> bytes:
    """With `unpack`, a gzipped file gives its content, to which the limit then applies."""
    try:
        size = path.stat().st_size
        limits.check_size(path, size, limit)
        with path.open("rb") as file:
            data = file.read() if size else file.read(limit + 1)  # a pipe has no size
    except OSError as error:
        raise _unreadable(path, error) from None
    limits.check_size(path, len(data), limit)
    if unpack and data.startswith(_GZIP):
        limit = min(limit, limits.most_unpacked(len(data)))
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError(
                f"{path} is gzipped, but cut short or damaged. Get it again."
            ) from None
        limits.check_size(path, len(data), limit, "unpacks to")
    return data


def read_start(path: Path, size: int) -> bytes:
    """Its first bytes, unpacked. None for a pipe, which can be read only once, or a faulty file."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            is_packed = file.peek(2).startswith(_GZIP)
            return (gzip.GzipFile(fileobj=file) if is_packed else file).read(size)
    except (OSError, EOFError, zlib.error):
        return b""  # whoever reads it whole reports that


def unpacked(path: Path) -> Path:
    """The name that it has once it is unpacked."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def suffix_of(path: Path) -> str:
    return unpacked(path).suffix.lower()


def read_text(path: Path, encoding: str | None = None, *, keep_line_ends: bool = False) -> str:
    """The file's text, without byte-order marks and with every line end as LF, unless kept.

    `encoding` is for a file that is neither UTF-8 nor marked as UTF-16. Nothing is guessed. A
    gzipped file is unpacked. Among LF lines, a stray CR is no line end, and stays as it is.
    """
    data = read_bytes(path, unpack=True)
    limits.check_parts(path, max(data.count(b"\n"), data.count(b"\r")), "lines")
    return decode(data, path, encoding, keep_line_ends)


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """The file's lines. U+2028, U+0085 and form feeds end no line, and a stray CR is a space."""
    return split_lines(read_text(path, encoding))


def read_json(path: Path) -> Any:
    """For files as large as a run log."""
    return parse_json(decode(read_bytes(path, limits.LOG_BYTES, unpack=True), path, None), path)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(read_text(path))
    except RecursionError:
        raise limits.too_deep(path) from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Fix it there.") from None
    limits.check_nesting(path, document)
    return document


def structure(
    data: Any,
    cls: type[T],
    where: str | Path,
    advice: str = "Fix it there.",
    *,
    strict: bool = False,
) -> T:
    """An instance of an attrs class from a file's JSON or TOML, with no value converted.

    What does not fit raises an InputError that starts with `where`, names the key and ends with
    `advice`. `strict` is for TOML that users write: it refuses unknown keys.
    """
    from mt_eval_harness._base import structuring

    return structuring.structure(data, cls, where, advice, strict)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically: a reader sees the old file or the new one, whole."""
    write_bytes(path, text.encode())


def write_bytes(path: Path, *parts: bytes) -> None:
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    finally:
        if temporary.exists():
            temporary.unlink()


def make_private_folder(folder: Path, *, whatever_it_holds: bool = False) -> None:
    """Make sure a writable folder exists. One that is new or empty becomes private.

    Git then ignores it, and other accounts cannot open it.
    """
    try:
        for own in reversed([folder, *folder.parents]):
            if not own.is_dir():
                own.mkdir(_CLOSED, exist_ok=True)
        is_private = is_private_folder(folder)
        if not is_private and (whatever_it_holds or not any(folder.iterdir())):
            (folder / ".gitignore").write_text(_IGNORE_ALL, encoding="utf-8")
            is_private = True
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another."
        ) from None
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write in the folder {folder}. Choose another.")
    if is_private:
        with contextlib.suppress(OSError):  # some disks have no permissions
            folder.chmod(folder.stat().st_mode & _CLOSED)


def is_private_folder(folder: Path) -> bool:
    return read_start(folder / ".gitignore", 100).split() == _IGNORE_ALL.encode().split()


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


def expanded(name: str | Path) -> Path:
    """With the home folder for `~`. A name such as `~$draft.docx` stays as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def expand(name: str | Path) -> list[Path]:
    """The files that a pattern matches, since Windows shells leave patterns as they are."""
    path = expanded(name)
    matches = [] if path.exists() else sorted(glob.glob(str(path)))  # noqa: PTH207
    return [Path(match) for match in matches] or [path]


def relative(path: str | Path, start: Path | None = None) -> str:
    """The path as a log records it: from the working folder, with forward slashes."""
    try:
        return Path(os.path.relpath(expanded(path), start)).as_posix()
    except ValueError:  # on another Windows drive
        return Path(path).as_posix()


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")
