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
from mt_eval_harness.files import parse_toml, read_json, read_text

__all__ = ["is_loopback", "strictest"]

SIDECAR = ".terms.json"

_DESCRIBING = (".json", ".jsonl", ".ndjson", ".toml")
_MARK = re.compile(rb"""(?i:sharing|transmission)["']?\s{,99}[:=]\s{,99}["']local-only""")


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


def terms_of(path: Path, inside: Mapping[str, Any] | None = None) -> Terms:
    """What a file says of itself, and what any `FILE.*.json` beside it says. The strictest wins.

    Whoever has parsed the file gives what it says as `inside`.
    """
    statements = [(path, _inside(path) if inside is None else inside)]
    real = Path(os.path.realpath(path))
    places = [path, real] if path.is_symlink() else [path]
    sidecars = [s for p in places for s in sorted(p.parent.glob(f"{glob.escape(p.name)}.*.json"))]
    # One that cannot be read stops the run: it may be the one that says "local-only".
    statements += [(sidecar, read_json(sidecar)) for sidecar in sidecars]
    sharings, license_ = [], None
    for file, statement in statements:
        if not isinstance(statement, Mapping):
            continue
        if (sharing := statement.get("sharing")) is not None:
            if sharing not in get_args(Sharing):
                advice = choices("", get_args(Sharing))
                raise InputError(f"{file}: sharing cannot be {sharing!r}. {advice}")
            sharings.append(sharing)
        license_ = license_ or statement.get("license") or statement.get("licence")
    folders = {*path.absolute().parents, *real.parents}
    around = [Path(f"{folder}{SIDECAR}") for folder in folders if folder.name]
    within = (
        [f for f in path.rglob("*") if f.suffix.lower() in _DESCRIBING] if path.is_dir() else []
    )
    if any(map(_has_local_mark, [path, *sidecars, *around, *within])):
        sharings.append("local-only")
    return Terms(stricter(*sharings), str(license_) if license_ else None)


def _has_local_mark(path: Path) -> bool:
    """Looked for in the bytes, so that no encoding, syntax error or place in the file loses it.

    The mark is ASCII, which UTF-16 only pads with zeros.
    """
    if not (os.access(path, os.R_OK) and path.is_file()):
        return False
    with path.open("rb") as file:
        data = file.read(_limits.FILE_BYTES).replace(b"\0", b"")
    return b"local-only" in data and bool(_MARK.search(data))


def _inside(path: Path) -> Any:
    try:
        if path.suffix.lower() == ".json":
            return read_json(path)
        return parse_toml(read_text(path), path) if path.suffix.lower() == ".toml" else None
    except InputError:
        return None  # whoever reads the file for its content reports this
