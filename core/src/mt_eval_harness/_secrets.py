"""Keys: where they come from, and keeping them out of what is stored or shown."""

import os
import re
from pathlib import Path
from typing import Any

from mt_eval_harness.files import read_text

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# A value such as "none" or "password" may be a word of a translation, and must stay there.
_SECRET_VALUE = re.compile(r"(?![A-Za-z]{,19}$)\S{8,}")


class Secrets:
    """The environment, over the nearest `.env` in or above the working folder."""

    def __init__(self) -> None:
        self._from_file = _read_dotenv()
        both = [*os.environ.items(), *self._from_file.items()]
        self._hidden = {
            value.strip()
            for name, value in both
            if _SECRET_NAME.search(name) and _SECRET_VALUE.match(value.strip())
        }

    def get(self, name: str) -> str | None:
        value = os.environ.get(name, "").strip() or self._from_file.get(name, "").strip()
        if _SECRET_VALUE.match(value):
            self._hidden.add(value)
        return value or None

    def scrub(self, value: Any) -> Any:
        """JSON-like data with every known secret replaced."""
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        if isinstance(value, str):
            for secret in self._hidden:
                value = value.replace(secret, "[redacted]")
        return value


def _read_dotenv() -> dict[str, str]:
    files = (folder / ".env" for folder in (Path.cwd(), *Path.cwd().parents))
    file = next((f for f in files if os.access(f, os.R_OK) and f.is_file()), None)
    if file is None:
        return {}
    import io

    from dotenv import dotenv_values

    values = dotenv_values(stream=io.StringIO(read_text(file)))
    return {name: value for name, value in values.items() if value}
