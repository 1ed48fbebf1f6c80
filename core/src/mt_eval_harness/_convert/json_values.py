"""Whatever other people's code hands over, as JSON can hold it."""

import enum
import math
import numbers
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.limits import NESTING

_DEEPEST = NESTING - 8  # a log holds such values some levels down, and must itself stay readable


def valid_text(text: str) -> str:
    """With "?" for what is not Unicode, such as a stray byte in a file's name."""
    return text if text.isprintable() else text.encode("utf-8", "replace").decode()


def to_json_value(
    value: Any, path: Callable[[Path], str] = str, around: tuple[int, ...] = ()
) -> Any:
    """`path` says what becomes of a Path. `around` are the ids of the values that hold this one."""
    if value is None or type(value) is int:
        return value
    if type(value) is dict and not value:
        return {}
    if isinstance(value, enum.Enum):
        return to_json_value(value.value, path, around)
    if isinstance(value, str | Path):
        return valid_text(value if isinstance(value, str) else path(value))
    if isinstance(value, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if len(around) >= _DEEPEST or id(value) in around:
        return "[nested too deep]"
    inner = partial(to_json_value, path=path, around=(*around, id(value)))
    if attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    if isinstance(value, Mapping):
        return {valid_text(str(key)): inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    if isinstance(value, set | frozenset):
        return sorted(map(inner, value), key=str)
    return inner(value.tolist() if hasattr(value, "tolist") else repr(value))


def amount(value: Any) -> float | None:
    """A count, a cost or a time; None if the value is no such number."""
    if value is None or isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    number = int(value) if isinstance(value, numbers.Integral) else float(value)
    return number if 0 <= number < math.inf else None
