"""Reading a file again as the run that a log describes read it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, TypeVar

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError

_READING = ["source_field", "target_field", "encoding", "sheet", "delimiter", "header"]
_READING += ["source_locale", "target_locale", "gloss_language", "reading_rules"]


class _Hashed(Protocol):
    def content_hash(self) -> str: ...


Content = TypeVar("Content", bound=_Hashed)


def reading_of(config: RunConfig) -> tuple[object, ...]:
    """The settings that decide what a file is read as."""
    return tuple(getattr(config, name) for name in _READING)


def as_pinned(
    read: Callable[[RunConfig], Content], config: RunConfig, pinned: str | None
) -> Content:
    """By today's rules, unless only those of release 0.1.0 give the pinned hash."""
    for rules in (config.reading_rules, 1) if pinned else ():
        with suppress(InputError):
            if (found := read(attrs.evolve(config, reading_rules=rules))).content_hash() == pinned:
                return found
    return read(config)
