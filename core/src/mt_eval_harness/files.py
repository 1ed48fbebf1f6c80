"""Reading and writing users' files, with errors that say what to do next."""

import codecs
import contextlib
import glob
import gzip
import hashlib
import io
import json
import logging
import os
import re
import tomllib
import zlib
from pathlib import Path
from typing import Any, TypeVar

from mt_eval_harness import limits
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
    "relative",
    "structure",
    "user_folder",
    "write_bytes",
    "write_text",
]

T = TypeVar("T")

logging.getLogger("bs4.dammit").disabled = True  # it would report what we refuse in our own words
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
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
    text = decode(data, path, encoding)
    return text if keep_line_ends else with_plain_line_ends(text)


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
    from mt_eval_harness._convert import structuring

    return structuring.structure(data, cls, where, advice, strict)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically: a reader sees the old file or the new one, whole."""
    write_bytes(path, text.encode())


def write_bytes(path: Path, *parts: bytes) -> None:
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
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


class NotText(InputError):
    """A binary file, or text in an encoding that was not named."""


def codec(encoding: str) -> str:
    """Python's own name for a text encoding."""
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"No encoding is called '{encoding}'. Try cp1252 or mac_roman.") from None
    return codecs.lookup(encoding).name


def decode(data: bytes, path: Path, encoding: str | None) -> str:
    """By the byte-order mark, or as UTF-8, or in `encoding`. Nothing else is accepted."""
    from bs4.dammit import UnicodeDammit

    named = codec(encoding or "utf-8")
    if data in _EMPTY:
        return ""
    is_wide = b"\0" in data or named.startswith("iso2022")  # such text may also pass as UTF-8
    found = UnicodeDammit(data, user_encodings=[named] if is_wide else ["utf-8", named])
    allowed = "utf-8", named, codec(found.detector.sniffed_encoding or "utf-8")
    is_guess = codec(found.original_encoding or "utf-8") not in allowed
    text = found.unicode_markup or ""
    if is_guess or found.contains_replacement_characters or "\0" in text:
        read = re.split("[\0\ufffd]", data.decode(named, "replace"), maxsplit=1)[0]
        raise NotText(
            f"{path}, line {read.count(chr(10)) + 1}: this is not {encoding or 'UTF-8'} text. If "
            "it is a binary file, export it as text or CSV. Or else save it as UTF-8, or name its "
            "encoding: --encoding cp1252, say, or for UTF-16 with no mark --encoding utf-16-le."
        )
    return text


def with_plain_line_ends(text: str) -> str:
    """A lone CR is a line end only where such CRs outnumber the LFs. Any other stays as it is."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
        if len(re.findall("\r+", text)) > text.count("\n"):
            text = text.replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")  # where files were joined


def split_lines(text: str) -> list[str]:
    """U+2028, U+0085 and form feeds end no line. A stray CR becomes a space."""
    return text.removesuffix("\n").replace("\r", " ").split("\n") if text else []


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """A log may have any number of values, as long as its file is large enough for them."""
    if len(text) > limits.PARTS:
        on_disk = path.stat().st_size if path.is_file() else len(text)
        limits.check_values(path, text, max(limits.PARTS, on_disk // 2))
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno + first_line - 1}, column {error.colno}"
        raise InputError(f"{path}, {place}: not valid JSON ({error.msg}). Fix it there.") from None
    except RecursionError:
        raise limits.too_deep(path) from None
    except ValueError:
        raise InputError(f"{path} holds a number too long to read. Put it in quotes.") from None
    limits.check_nesting(path, value)
    return value
