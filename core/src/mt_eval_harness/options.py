"""Declaring a component's options."""

from typing import Any, TypeVar

import attrs

__all__ = ["option"]

T = TypeVar("T")


def option(
    default: T,
    help: str,
    *,
    flag: str | None = None,
    minimum: float | None = None,
    maximum: float | None = None,
    fingerprint: bool = True,
    needs_trust: bool = False,
) -> T:
    """A field of a frozen attrs `Options` class.

    `flag` gives the option a command-line flag of its own. Pass `fingerprint=False` only for a
    setting that cannot change the output, such as a timeout. Pass `needs_trust=True` for one that
    names a program or code to run: a value that comes from a log is then used only with consent.
    """
    bounds: list[Any] = [] if minimum is None else [attrs.validators.ge(minimum)]
    bounds += [] if maximum is None else [attrs.validators.le(maximum)]
    metadata = {"help": help, "flag": flag, "fingerprint": fingerprint, "needs_trust": needs_trust}
    validator: Any = attrs.validators.optional(bounds)
    return attrs.field(default=default, validator=validator, metadata=metadata)
