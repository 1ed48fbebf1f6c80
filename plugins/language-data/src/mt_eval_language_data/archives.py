"""Reading the files in a folder, zip, tar or Debian package. No name in one is ever a path here."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import zstandard

from mt_eval_harness.errors import InputError

MOST_FILE_BYTES = 1_000_000_000
MOST_UNPACKED_BYTES = 4_000_000_000
MOST_FILES = 200_000

DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,  # a zip with a password, or packed in an unknown way
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
)
"""What listing or reading may raise."""

Member = tuple[str, Callable[[], Any]]
"""A file's name, and what opens it. That works only until the next member is asked for."""

_DEBIAN = b"!<arch>\n"
_PACKED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\xfd7zXZ\0": lzma.open,
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\x28\xb5\x2f\xfd": partial(zstandard.open, mode="rb"),
}
_CHUNK = 1 << 20


class _Bounded(io.RawIOBase):
    def __init__(self, stream: IO[bytes], most: int) -> None:
        self._stream, self._most, self._seen = stream, most, 0

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._seen += len(data)
        if self._seen > self._most:
            raise InputError(f"it unpacks to more than {self._most:,} bytes")
        buffer[: len(data)] = data
        return len(data)


def save(member: Member, target: Path) -> None:
    with member[1]() as stream, target.open("wb") as file:
        bounded = _Bounded(stream, MOST_FILE_BYTES)
        while chunk := bounded.read(_CHUNK):
            file.write(chunk)


def is_collection(path: Path) -> bool:
    """False for a single transducer, even one that is packed or is a spell checker's zip."""
    if path.is_dir() or re.search(r"\.(tar(\.\w+)?|t[gx]z|tbz2)$", path.name.lower()):
        return True
    if (start := _start(path)).startswith(b"PK\3\4"):
        with zipfile.ZipFile(path) as archive:
            return not any(name.startswith("acceptor.") for name in archive.namelist())
    return start == _DEBIAN


def members(path: Path) -> Iterator[Member]:
    """The plain files. Links in an archive are passed over."""
    for count, member in enumerate(_members(path)):
        if count >= MOST_FILES:
            raise InputError(f"it holds more than {MOST_FILES:,} files")
        yield member


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(_DEBIAN))


def _members(path: Path) -> Iterator[Member]:
    if path.is_dir():
        for file in path.rglob("*"):
            if file.is_file():
                yield file.relative_to(path).as_posix(), partial(file.open, "rb")
    elif _start(path).startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                if not info.is_dir() and info.external_attr >> 28 != 0o12:  # a link's file type
                    yield info.filename.replace("\\", "/"), partial(archive.open, info)
    elif _start(path) == _DEBIAN:
        with tempfile.TemporaryFile() as data:
            _copy_debian_data(path, data)
            yield from _tar_members(data)
    else:
        with path.open("rb") as stream:
            yield from _tar_members(stream)


def _copy_debian_data(path: Path, target: IO[bytes]) -> None:
    with path.open("rb") as file:
        file.seek(len(_DEBIAN))
        while len(header := file.read(60)) == 60 and header[48:58].strip().isdigit():
            size = int(header[48:58])
            if not header.startswith(b"data.tar"):
                file.seek(size + size % 2, io.SEEK_CUR)
                continue
            if size > MOST_UNPACKED_BYTES:
                raise InputError(f"it is larger than {MOST_UNPACKED_BYTES:,} bytes")
            while chunk := file.read(min(_CHUNK, size)):
                size -= target.write(chunk)
            if not size:
                return
    raise EOFError("the package is cut short")


def _tar_members(file: IO[bytes]) -> Iterator[Member]:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    unpack = next((way for magic, way in _PACKED.items() if start.startswith(magic)), None)
    stream = _Bounded(unpack(file) if unpack else file, MOST_UNPACKED_BYTES)
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for info in archive:
            if info.isfile():
                yield info.name, partial(archive.extractfile, info)
    while stream.read(_CHUNK):  # the packer's checksum is at the very end
        pass
