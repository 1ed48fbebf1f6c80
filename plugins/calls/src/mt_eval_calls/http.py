"""Single HTTP exchanges, bounded in time and size, that keep the key to themselves."""

import contextlib
import ipaddress
import json
import math
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import attrs

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_harness.errors import InputError
from mt_eval_harness.sharing import is_loopback

if TYPE_CHECKING:  # every command loads every plugin, and these are slow to import
    import aiohttp

__all__ = ["REDACTED", "Endpoint", "Response", "is_nearby"]

REDACTED = "[redacted]"
_LARGEST_REPLY = 16 * 2**20


def is_nearby(url: str) -> bool:
    """Whether a server is on this machine or its network, and so may change with no notice."""
    host = urlsplit(url if "//" in url else f"//{url}").hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal"))


@attrs.frozen
class Response:
    status: int
    headers: Mapping[str, str]
    text: str

    @property
    def json(self) -> Any:
        """None if it is not JSON."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    @property
    def wait(self) -> float | None:
        """The seconds that `Retry-After` asks for."""
        from email.utils import parsedate_to_datetime

        value = next((v for k, v in self.headers.items() if k.lower() == "retry-after"), "")
        with contextlib.suppress(ValueError):
            return float(value) if 0 <= float(value) < math.inf else None
        with contextlib.suppress(ValueError):
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        return None

    def fault(self, message: str) -> Fault:
        """With the remedy that its status usually has."""
        if self.status == 429:
            remedy = Remedy.SLOW_DOWN
        elif self.status in (200, 408) or self.status >= 500:
            remedy = Remedy.RETRY
        else:
            remedy = Remedy.SPLIT if self.status in (413, 414, 422) else Remedy.STOP
        return Fault(message, remedy, wait=self.wait, is_lost=self.status == 200)


class Endpoint:
    """A server. `headers` go with each request, and `key` is removed from each reply."""

    url: str

    def __init__(
        self, url: str, *, key: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        self.url = url.strip().rstrip("/")
        try:
            parts = urlsplit(self.url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or re.search(r"[@?#\\\s]", self.url):
            raise InputError(
                "--base-url must look like http://127.0.0.1:8080/v1, with no password or query in "
                "it. A key goes in a variable of the environment."
            )
        self._key, self._headers = key or "", dict(headers or {})
        self._session: aiohttp.ClientSession | None = None

    @property
    def host(self) -> str:
        return "localhost" if is_loopback(self.url) else str(urlsplit(self.url).hostname)

    async def exchange(self, path: str, body: Any, seconds: float) -> Response:
        """POST `body` as JSON, or GET if it is None. Raises a Fault if no whole reply comes.

        The limit is on the whole exchange: a server's padding would reset one on each read.
        """
        import asyncio

        import aiohttp

        try:
            async with asyncio.timeout(seconds):
                response = await self._exchange(path, body)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            text = f"Cannot reach {self.url} ({error}). Check the address and the server."
            raise Fault(text, Remedy.RECONNECT) from None
        except TimeoutError:
            text = f"no whole reply within {seconds:g} s; see the option `timeout`"
            raise Fault(text, Remedy.RETRY, is_lost=True) from None
        except (aiohttp.ClientError, OSError) as error:
            text = f"the connection broke ({type(error).__name__})"
            raise Fault(text, Remedy.RETRY, is_lost=True) from None
        if 300 <= response.status < 400:
            place = self._redacted(response.headers.get("Location", "another address"))
            text = f"The server redirects to {place}, which is never followed. Check --base-url."
            raise Fault(text, Remedy.STOP)
        return response

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _exchange(self, path: str, body: Any) -> Response:
        """A redirect could carry text and key anywhere, and a proxy off this machine."""
        from urllib.request import getproxies, proxy_bypass

        import aiohttp

        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=15),
        )
        is_direct = is_loopback(self.url) or proxy_bypass(self.host)
        async with self._session.request(
            "GET" if body is None else "POST",
            f"{self.url}/{path}",
            json=body,
            headers=self._headers,
            allow_redirects=False,
            proxy=None if is_direct else getproxies().get(urlsplit(self.url).scheme),
        ) as response:
            data = bytearray()
            async for chunk in response.content.iter_chunked(2**16):
                data += chunk
                if len(data) > _LARGEST_REPLY:
                    text = f"the reply was over {_LARGEST_REPLY >> 20} MiB"
                    raise Fault(text, Remedy.FAIL, is_lost=True)
        text = self._redacted(data.decode("utf-8-sig", "replace"))
        return Response(response.status, response.headers, text)

    def _redacted(self, text: str) -> str:
        """Some servers quote the key back."""
        return _spellings(self._key).sub(REDACTED, text) if len(self._key) >= 8 else text


def _spellings(key: str) -> re.Pattern[str]:
    """The key with any of its characters escaped: in a URL, in JSON, or in JSON inside JSON."""

    def character(sign: str) -> str:
        plain = re.escape(sign) if sign.isalnum() else rf"\\{{,7}}{re.escape(sign)}"
        return rf"(?:{plain}|(?:\\{{1,4}}u00|%)(?i:{ord(sign):02x}))"

    return re.compile("".join(map(character, key)))
