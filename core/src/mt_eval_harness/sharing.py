"""A community's terms for its text: where it may be sent."""

import glob
import ipaddress
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

import attrs

from mt_eval_harness import _limits
from mt_eval_harness._messages import choices
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import parse_json, parse_toml, read_json, read_text

__all__ = ["is_loopback", "strictest"]

SIDECAR = ".terms.json"

_DESCRIBING = (".json", ".jsonl", ".ndjson", ".toml")
_LOCAL = {"sharing": "local-only"}
_MARK = re.compile(rb"(?i)(sharing|transmission)\W{1,20}local-only")


@attrs.frozen
class Terms:
    sharing: Sharing | None = None
    license: str | None = None


def strictest(terms: Iterable[Sharing | None]) -> Sharing:
    """Terms that were never stated count as `no-training`."""
    stated: list[Sharing] = [item or "no-training" for item in terms]
    return max(stated, key=get_args(Sharing).index)


def stricter(*terms: Sharing | None) -> Sharing | None:
    """The strictest of those that are stated, if any is."""
    stated = [item for item in terms if item]
    return strictest(stated) if stated else None


def is_loopback(address: str) -> bool:
    """Whether a URL, host or host:port is on this machine. No name is looked up."""
    try:
        host = urlsplit(address if "//" in address else f"//{address}").hostname or address
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def terms_of(
    path: Path, inside: Mapping[str, Any] | None = None, encoding: str | None = None
) -> Terms:
    """What a file says of itself, and what any `FILE.*.json` beside it says. The strictest wins.

    Whoever has parsed the file gives what it says as `inside`, so that it is not read twice.
    """
    statements = [(path, _inside(path, encoding) if inside is None else inside)]
    places = [path, Path(os.path.realpath(path))] if path.is_symlink() else [path]
    sidecars = [s for p in places for s in sorted(p.parent.glob(f"{glob.escape(p.name)}.*.json"))]
    # One that cannot be read stops the run: it may be the one that says "local-only".
    statements += [(sidecar, read_json(sidecar)) for sidecar in sidecars]
    sharings, license_ = [], None
    for file, document in statements:
        for block in _blocks(document):
            if block.get("sharing") not in (None, *get_args(Sharing)):
                advice = choices("", get_args(Sharing))
                raise InputError(f"{file}: sharing cannot be {block['sharing']!r}. {advice}")
            stated = {str(key).lower(): value for key, value in block.items()}
            if stated.get("sharing") in get_args(Sharing):
                sharings.append(stated["sharing"])
            if stated.get("transmission") == "local-only":
                sharings.append("local-only")
            license_ = license_ or block.get("license") or block.get("licence")
    if _is_in_a_local_folder(path):
        sharings.append("local-only")
    return Terms(stricter(*sharings), str(license_) if license_ else None)


def _is_in_a_local_folder(path: Path) -> bool:
    folders = {*path.absolute().parents, *Path(os.path.realpath(path)).parents}
    marks = (Path(f"{folder}{SIDECAR}") for folder in folders if folder.name)
    return any(os.access(mark, os.R_OK) and _mentions_local(mark) for mark in marks)


def any_is_local(entries: Iterable[Any]) -> bool:
    """A file with no header can state its terms only in its entries. One of them binds it all."""
    cells = (entry for entry in entries if isinstance(entry, dict))
    return any(entry.get("sharing", entry.get("Sharing")) == "local-only" for entry in cells)


def _blocks(document: Any) -> list[Mapping[str, Any]]:
    """A file may describe itself in a `dataset` block, or at its top."""
    if not isinstance(document, Mapping):
        return []
    block = document.get("dataset")
    if not isinstance(block, Mapping):
        return [document]
    return [{key.lower(): value for key, value in block.items()}, document]


def _inside(path: Path, encoding: str | None) -> Any:
    """What a file that a plugin reads says of itself. Any doubt is settled for the stricter."""
    if path.is_dir():
        files = (f for f in path.rglob("*") if f.suffix.lower() in _DESCRIBING and f.is_file())
        return _LOCAL if any(map(_mentions_local, files)) else None
    is_toml = path.suffix.lower() == ".toml"
    if path.suffix.lower() not in _DESCRIBING and not _opens_an_object(path):
        return None
    try:
        text = read_text(path, encoding)
        document = parse_toml(text, path) if is_toml else parse_json(text, path)
    except InputError:  # the plugin may be able to read what we cannot
        return _LOCAL if _mentions_local(path) else None
    top = document if isinstance(document, dict) else {"entries": document}
    lists = (value for value in top.values() if isinstance(value, list))
    return top | _LOCAL if any(map(any_is_local, lists)) else top


def _opens_an_object(path: Path) -> bool:
    return _head(path, 200).lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{")


def _mentions_local(path: Path) -> bool:
    return bool(_MARK.search(_head(path, _limits.FILE_BYTES)))


def _head(path: Path, size: int) -> bytes:
    """What is looked for is ASCII, so it is found in any encoding once UTF-16's zeros are gone."""
    try:
        with path.open("rb") as file:
            return file.read(size).replace(b"\0", b"")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
