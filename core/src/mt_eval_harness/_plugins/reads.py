"""Which files a component's own code opens, as Python's audit hook reports them."""

import contextlib
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from typing import Any

import attrs


@attrs.define
class Reads:
    """Absolute paths."""

    read: set[str] = attrs.Factory(set)
    written: set[str] = attrs.Factory(set)


_CURRENT: ContextVar[Reads | None] = ContextVar("reads", default=None)
_EVENTS = frozenset({"open", "os.rename", "os.remove"})


@contextlib.contextmanager
def noting(reads: Reads | None) -> Iterator[None]:
    """With None, what is opened meanwhile is no component's doing."""
    if reads:
        _listen()
    earlier = _CURRENT.get()
    _CURRENT.set(reads)
    try:
        yield
    finally:
        _CURRENT.set(earlier)


@cache
def _listen() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (reads := _CURRENT.get()) is None:
        return
    only_reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
    with contextlib.suppress(TypeError, OSError):  # a descriptor, or a working folder that is gone
        path = os.path.abspath(os.fsdecode(arguments[event == "os.rename"]))  # noqa: PTH100
        (reads.read if only_reads else reads.written).add(path)
