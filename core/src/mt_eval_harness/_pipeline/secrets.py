"""Keys: where they come from, and keeping them out of what is stored or shown."""

import io
import os
import re
from collections.abc import Collection, Iterator, Mapping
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
_NAME = r"[\w-]*(?:key|token|secret|passw(?:or)?d|[_-]pass|auth|authorization|credentials?)"
_VALUE = r"(?P<value>[^\s\"'&;,\\]+)"
_QUOTE = r"(?:\\?[\"'])?"
_IN_A_SETTING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"://[^/\s:@]*:(?!\d+/)(?P<password>\S+)@",
        r"://(?P<value>[^/\s:@]+)@",
        r"""(?<!\S)(?:-u|--user)[ =]["']?[^\s:]+:(?P<password>[^\s"']+)""",
        rf"(?<![\w-])(?:-{_NAME}\s+|{_NAME}{_QUOTE}\s*[=:]\s*){_QUOTE}(?:bearer |basic )?{_VALUE}",
        rf"\b(?:bearer|\S+-auth-key) {_VALUE}",
        r"(?<![\w-])(?P<value>(?:sk-|hf_|gh[po]_|gsk_|xai-|AIza)[\w-]{16,})",
        # A bare key is long, and has digits among letters of both cases, or is 32 hex digits.
        r"(?<![^\s=\"'])(?P<value>(?-i:(?=\w*\d)(?=\w*[a-z])(?=\w*[A-Z]))[a-z\d]{24,}|[a-f\d]{32})\b",
    )
]
_SURE_FLAG = re.compile(r"passw|secret|api.?key", re.IGNORECASE)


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

    def note(self, options: Any, name: str = "") -> None:
        """Take in the keys and passwords that stand in options, as in a program's arguments."""
        if isinstance(options, Mapping):
            for key, item in options.items():
                self.note(item, str(key))
        elif isinstance(options, list | tuple):
            self.note(" ".join(item for item in options if isinstance(item, str)), name)
        elif isinstance(options, str):
            found = [*_keys_in(options), *([options] if _is_key(name, options) else [])]
            self._hidden |= dict.fromkeys(found, f"the option {name}")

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


def _keys_in(setting: str) -> Iterator[str]:
    """One that might be a word of a translation is taken with what stands before it."""
    for found in (found for pattern in _IN_A_SETTING for found in pattern.finditer(setting)):
        value = found[found.lastgroup or 0]
        before = found[0].rpartition(value)[0]
        is_sure = found.lastgroup == "password" or _SURE_FLAG.search(before)
        if value == REDACTED or value.startswith("$") or os.path.exists(value):  # noqa: PTH110
            continue
        if _SECRET_VALUE.match(value) and (is_sure or not _SETTING_VALUE.fullmatch(value)):
            yield value
        elif is_sure:
            yield found[0]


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
