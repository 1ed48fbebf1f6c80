"""A community's terms for its text: where it may be sent."""

import glob
import ipaddress
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

import attrs

from mt_eval_harness._messages import choices
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_text

__all__ = ["is_loopback", "strictest"]


@attrs.frozen
class Terms:
    sharing: Sharing | None = None
    license: str | None = None


def strictest(terms: Iterable[Sharing | None]) -> Sharing:
    """Terms that were never stated count as `no-training`."""
    stated: list[Sharing] = [item or "no-training" for item in terms]
    return max(stated, key=get_args(Sharing).index)


def is_loopback(address: str) -> bool:
    """Whether a URL, host or host:port is on this machine. No name is looked up."""
    try:
        host = urlsplit(address if "//" in address else f"//{address}").hostname or address
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def terms_of(path: Path, inside: Mapping[str, Any] | None = None) -> Terms:
    """What a file says of itself, and what any `FILE.*.json` beside it says. The strictest wins."""
    statements = [(path, _inside(path) if inside is None else inside)]
    sidecars = sorted(path.parent.glob(f"{glob.escape(path.name)}.*.json"))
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
        if statement.get("transmission") == "local-only":
            sharings.append("local-only")
        license_ = license_ or statement.get("license") or statement.get("licence")
    return Terms(strictest(sharings) if sharings else None, str(license_) if license_ else None)


def _inside(path: Path) -> Any:
    try:
        if path.suffix.lower() == ".json":
            return read_json(path)
        return tomllib.loads(read_text(path)) if path.suffix.lower() == ".toml" else None
    except (InputError, tomllib.TOMLDecodeError):
        return None  # whoever reads the file for its content reports this
