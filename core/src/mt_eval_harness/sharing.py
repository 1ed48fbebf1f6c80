"""A community's terms for its text. Whether it may be sent or written is decided here alone."""

import ipaddress
from collections.abc import Iterable
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import is_private_folder, make_private_folder

__all__ = [
    "check_writable",
    "is_loopback",
    "make_folder_for",
    "may_send",
    "may_write",
    "private_place",
    "strictest",
]

_WORK = Path("eval")
_PRIVATE = _WORK / "private"
_OURS = (".gitignore", "dashboard.html")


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


def may_send(terms: Sharing | None, places: Iterable[str] | None, *, promised: bool = True) -> bool:
    """`places` is None if they are not known. `promised` says that they will not train on it."""
    if terms == "open" or (places is not None and all(map(is_loopback, places))):
        return True
    return promised and terms != "local-only"


def may_write(terms: Sharing | None, path: Path) -> bool:
    """Local-only text goes only into a private folder. If this allows it, that folder is ready.

    A folder is made private for the purpose only in `eval`, where no one publishes from.
    """
    if terms != "local-only":
        return True
    real, work = path.resolve(), _WORK.resolve()
    folder = next(filter(is_private_folder, real.parents), None)
    if folder is None and work in real.parents:
        first = work / real.relative_to(work).parts[0]
        if _holds_only_ours(work):
            folder = work
        elif first != real and not (first.is_dir() and any(first.iterdir())):
            folder = first
    if folder:
        make_private_folder(folder, whatever_it_holds=True)
        if not real.parent.exists():
            make_private_folder(real.parent)
    return folder is not None


def _holds_only_ours(folder: Path) -> bool:
    """Only then can git be told to ignore it, with none of the user's own files hidden."""
    inside = list(folder.iterdir()) if folder.is_dir() else []
    return all(own.name in _OURS or is_private_folder(own) for own in inside)


def private_place(name: str) -> Path:
    """Where a file of local-only text goes by default."""
    for path in (_WORK / name, _PRIVATE / name):
        if may_write("local-only", path):
            return path
    raise InputError(f"{_PRIVATE} holds files that git does not ignore. Move them away.")


def check_writable(terms: Sharing | None, path: Path, is_allowed: bool = False) -> None:
    """`is_allowed` is the user's --allow-local-only."""
    if not (is_allowed or may_write(terms, path)):
        raise InputError(
            f"{path} would hold local-only text, and is in no private folder. Write it in "
            f"{_PRIVATE}/ or, if the text's owners agree, add --allow-local-only."
        )


def make_folder_for(terms: Sharing | None, folder: Path) -> None:
    """A folder of logs or the like. One that is new or empty becomes private."""
    make_private_folder(folder)
    if not may_write(terms, folder / "any"):
        raise InputError(
            f"{folder} would hold local-only text, but it has other files, and is no private "
            "folder. Choose a new or empty one."
        )
