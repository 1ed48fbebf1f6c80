"""The method `libretranslate`."""

import re
from collections.abc import Sequence
from typing import cast

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.http import Response
from mt_eval_engines.hosted import Hosted, Pairs
from mt_eval_harness.sharing import is_loopback


class LibreTranslate(Hosted):
    """A LibreTranslate server, by default on this machine."""

    name = "libretranslate"
    url, path = "http://127.0.0.1:5000", "/translate"
    key_name, needs_key = "LIBRETRANSLATE_API_KEY", False
    most_texts = 50

    def adjust_to_plan(self) -> None:
        self.price = 0.0 if is_loopback(self._options.base_url or self.url) else None

    async def languages(self) -> Pairs:
        return await self.ask(
            "languages",
            None,
            lambda reply: {str(item["code"]): list(map(str, item["targets"])) for item in reply},
        )

    async def send(self, texts: Sequence[str]) -> Sequence[str]:
        key = {"api_key": self._key} if self._key else {}
        return await self.ask(
            "translate",
            {"q": texts, **self._codes, "format": "text", **key},
            lambda reply: cast(list[str], reply["translatedText"]),
        )

    def fault(self, response: Response, said: str) -> Fault | None:
        if response.status == 400 and re.search("api key", said, re.IGNORECASE):
            return Fault(f"The server wants a key in {self.key_name} ({said}).", Remedy.STOP)
        if response.status == 400 and re.search(
            "limit|exceed|too (long|many)", said, re.IGNORECASE
        ):
            return Fault(said, Remedy.SPLIT)
        return None
