"""Keys: where they come from, and keeping them out of what is stored or shown."""

import io
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import dotenv

from mt_eval_harness.files import read_text

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SURE_NAME = re.compile(r"API|ACCESS|AUTH|PRIVATE|SECRET|PASSWORD", re.IGNORECASE)
# A value such as "none" or "password" may be a word of a translation, and must stay there.
_SECRET_VALUE = re.compile(r"(?![A-Za-z]{,19}$)\S{8,}")
_SETTING_VALUE = re.compile(r"\D{,19}")


class Secrets:
    """The environment, over the nearest `.env` in or above the working folder."""

    def __init__(self) -> None:
        self._from_file = _read_dotenv()
        both = [*os.environ.items(), *self._from_file.items()]
        self._hidden = {value.strip(): name for name, value in both if _is_key(name, value.strip())}
        """The name of each value's variable."""

    def get(self, name: str) -> str | None:
        value = os.environ.get(name, "").strip() or self._from_file.get(name, "").strip()
        if _SECRET_VALUE.match(value):
            self._hidden[value] = name
        return value or None

    def found_in(self, text: str) -> dict[str, str]:
        """The secrets that a text holds, each with the name of its variable."""
        return {secret: name for secret, name in self._hidden.items() if secret in text}

    def scrub(self, value: Any, spared: Collection[str] = ()) -> Any:
        """JSON-like data with every known secret replaced."""
        if isinstance(value, dict):
            return {self.scrub(k, spared): self.scrub(item, spared) for k, item in value.items()}
        if isinstance(value, list):
            return [self.scrub(item, spared) for item in value]
        if isinstance(value, str):
            for secret in self._hidden:
                if secret not in spared:
                    value = value.replace(secret, REDACTED)
        return value


def _is_key(name: str, value: str) -> bool:
    """A guess, for keys that a method reads by itself. SORT_KEY=created_at is only a setting."""
    if not (_SECRET_NAME.search(name) and _SECRET_VALUE.match(value)):
        return False
    return bool(_SURE_NAME.search(name)) or not _SETTING_VALUE.fullmatch(value)


def _read_dotenv() -> dict[str, str]:
    file = Path(dotenv.find_dotenv(usecwd=True))
    if not (file.is_file() and os.access(file, os.R_OK)):
        return {}
    values = dotenv.dotenv_values(stream=io.StringIO(read_text(file)))
    return {name: value for name, value in values.items() if value}
