"""The server that requests go to, and the key that may go with them."""

import re
from collections.abc import Callable
from typing import Any, Self
from urllib.parse import urlsplit

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.sharing import is_loopback
from mt_eval_llm_openrouter.options import OPENROUTER

KEY_NAME = "OPENROUTER_API_KEY"
REDACTED = "[redacted]"


@attrs.frozen
class Endpoint:
    url: str
    key_name: str | None
    key: str | None = attrs.field(repr=False)

    @classmethod
    def at(cls, base_url: str, key_name: str | None, secret: Callable[[str], str | None]) -> Self:
        """OpenRouter's key goes to OpenRouter alone, unless `key_name` names it."""
        url = base_url.strip().rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or re.search(r"[@?#\\\s]", url):
            raise InputError(
                "--base-url must look like http://127.0.0.1:8080/v1, with no password or query in "
                "it. A key goes in a variable that --set llm-openrouter.api_key_env=NAME names."
            )
        if key_name and not (re.fullmatch(r"[A-Z_][A-Z\d_]*", key_name) or secret(key_name)):
            raise InputError("api_key_env takes the name of a variable, never the key itself.")
        key_name = key_name or (KEY_NAME if url == OPENROUTER else None)
        key = secret(key_name) if key_name else None
        if key and not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"{key_name} holds spaces or odd characters. Copy the key again.")
        return cls(url, key_name, key)

    @property
    def host(self) -> str:
        return "localhost" if is_loopback(self.url) else str(urlsplit(self.url).hostname)

    def require_key(self) -> None:
        if self.key_name and not self.key:
            raise InputError(
                f"{self.key_name} not set. Set it in either way:\n"
                f"  export {self.key_name}=...\n"
                f"  or put the line {self.key_name}=... in a file called .env in this folder\n"
                "To try mt-eval offline, with no key:\n"
                "  mt-eval run --corpus axolotl-azz-dev --method learned-lexicon"
            )

    def request_settings(self) -> dict[str, Any]:
        """A redirect could carry text and key anywhere, and a proxy off this machine."""
        from urllib.request import getproxies, proxy_bypass

        direct = is_loopback(self.url) or proxy_bypass(self.host)
        return {
            "allow_redirects": False,
            "proxy": None if direct else getproxies().get(urlsplit(self.url).scheme),
            "headers": {"Authorization": f"Bearer {self.key}"} if self.key else {},
        }
