"""Single HTTP exchanges, bounded in time and size."""

import asyncio
import json
import re
from collections.abc import Mapping
from typing import Any

import aiohttp

from mt_eval_llm_openrouter.catalogue import Catalogue
from mt_eval_llm_openrouter.endpoint import REDACTED, Endpoint

LARGEST_REPLY = 16 * 2**20
_CATALOGUE_SECONDS = 15


class TooLarge(aiohttp.ClientError):
    pass


def session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=15),
    )


async def exchange(
    client: aiohttp.ClientSession, endpoint: Endpoint, path: str, body: Any, seconds: float
) -> tuple[int, Mapping[str, str], str]:
    """The limit is on the whole exchange: a server's padding would reset one on each read."""
    method, url = "GET" if body is None else "POST", f"{endpoint.url}/{path}"
    async with (
        asyncio.timeout(seconds),
        client.request(method, url, json=body, **endpoint.request_settings()) as response,
    ):
        data = bytearray()
        async for chunk in response.content.iter_chunked(2**16):
            data += chunk
            if len(data) > LARGEST_REPLY:
                raise TooLarge(f"the reply was over {LARGEST_REPLY >> 20} MiB")
    text = data.decode("utf-8-sig", "replace")
    if endpoint.key and len(endpoint.key) >= 8:  # some servers quote it back
        text = _spellings(endpoint.key).sub(REDACTED, text)
    return response.status, response.headers, text


def _spellings(key: str) -> re.Pattern[str]:
    """The key with any of its characters escaped: in a URL, in JSON, or in JSON inside JSON."""

    def character(sign: str) -> str:
        plain = re.escape(sign) if sign.isalnum() else rf"\\{{,7}}{re.escape(sign)}"
        return rf"(?:{plain}|(?:\\{{1,4}}u00|%)(?i:{ord(sign):02x}))"

    return re.compile("".join(map(character, key)))


async def fetch_catalogue(endpoint: Endpoint) -> Catalogue | str:
    """The server's catalogue, which is then remembered; or why there is none."""
    try:
        async with session() as client:
            status, _, text = await exchange(client, endpoint, "models", None, _CATALOGUE_SECONDS)
        catalogue = Catalogue.parse(endpoint.url, json.loads(text)) if status == 200 else None
    except (aiohttp.ClientError, TimeoutError, ValueError, RecursionError) as error:
        return str(error) or type(error).__name__
    if catalogue is None:
        return f"HTTP {status} with no models"
    catalogue.remember()
    return catalogue
