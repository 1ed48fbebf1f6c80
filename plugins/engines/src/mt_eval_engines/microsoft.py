"""The method `microsoft`."""

import re
from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import urlencode

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.http import Response
from mt_eval_engines.hosted import Hosted, Pairs
from mt_eval_harness.errors import InputError

_REGION = "MICROSOFT_TRANSLATOR_REGION"
_TOO_LARGE = {"400050", "400072", "400077"}
_FREE_QUOTA_SPENT = "403001"


class Microsoft(Hosted):
    """Microsoft Translator, version 3."""

    name = "microsoft"
    url, path = "https://api.cognitive.microsofttranslator.com", "/translate"
    domains = (".microsofttranslator.com", ".cognitiveservices.azure.com")
    key_name = "MICROSOFT_TRANSLATOR_KEY"
    price = 10.0
    misnamed: ClassVar = {"ku": "ckb"}
    # It takes 50,000, but counts some letters twice, and its free tier allows 33,300 a minute.
    most_texts, most_characters = 1_000, 25_000

    def headers(self) -> dict[str, str]:
        region = self._context.secret(_REGION) or ""
        if not re.fullmatch("[!-~]*", region):
            raise InputError(f"{_REGION} must be a region's short name, such as westeurope.")
        where = {"Ocp-Apim-Subscription-Region": region} if region else {}
        kind = {"Content-Type": "application/json; charset=UTF-8"}
        return {"Ocp-Apim-Subscription-Key": self._key, **where, **kind}

    async def languages(self) -> Pairs:
        codes = await self.ask(
            "languages?api-version=3.0&scope=translation",
            None,
            lambda reply: list(reply["translation"].keys()),
        )
        return dict.fromkeys(codes, codes)

    async def send(self, texts: Sequence[str]) -> Sequence[str]:
        query = {"api-version": "3.0", "from": self._codes["source"], "to": self._codes["target"]}
        return await self.ask(
            f"translate?{urlencode(query)}&textType=plain",
            [{"Text": text} for text in texts],
            lambda reply: [item["translations"][0]["text"] for item in reply],
        )

    def fault(self, response: Response, said: str) -> Fault | None:
        found = re.search(r'"code"\s*:\s*"?(\d{6})', response.text)
        code = found and found[1]
        if code == _FREE_QUOTA_SPENT:
            return self.out_of_quota(said)
        if response.status == 401:
            text = f"microsoft refused the key ({said}). Check {self.key_name} and {_REGION}."
            return Fault(text, Remedy.STOP)
        return Fault(said, Remedy.SPLIT) if code in _TOO_LARGE else None
