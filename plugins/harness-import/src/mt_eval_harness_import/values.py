"""Single values out of the other tool's JSON, with no path, address or key in them."""

import math
import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from mt_eval_harness.text import nfc

Json = Mapping[str, Any]

_SECRET_NAME = re.compile(r"(key|token|secret|password|authorization)$", re.IGNORECASE)
_PLACE = re.compile(r"""\w+://[^\s'"]+|(?<![\w/])(?:[A-Za-z]:|~)?[\\/][^\s'"]+|\bsk-[\w-]{8,}""")


def block(parent: Json, key: str) -> Json:
    return found if isinstance(found := parent.get(key), dict) else {}


def text(parent: Json, *keys: str) -> str | None:
    """The first of those keys that holds any."""
    values = (parent.get(key) for key in keys)
    return next((clean(v) for v in values if isinstance(v, str) and v.strip()), None)


def clean(value: str | None) -> str:
    return nfc((value or "").encode("utf-8", "replace").decode()).strip()


def scalar(value: Any) -> Any:
    return value if isinstance(value, str | int | float) and value != "" else None


def amount(value: Any) -> float:
    """0 where it gives none, as it also writes for a price or a count that it did not know."""
    return value if type(value) in (int, float) and 0 < value < math.inf else 0


def file_name(path: str | None) -> str | None:
    """Whichever system's path it is."""
    return PureWindowsPath(path or "").name.partition("?")[0] or None


def label(name: str | None) -> str | None:
    """A local model, for one, may be named by its path."""
    return file_name(name) if name and _PLACE.match(name) else name


def redacted(error: str, config: Json) -> str:
    for name, value in config.items():
        if _SECRET_NAME.search(name) and isinstance(value, str) and value:
            error = error.replace(value, "[redacted]")
    return _PLACE.sub("[redacted]", error)
