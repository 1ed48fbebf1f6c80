"""The method `deepl`."""

from collections.abc import Sequence
from typing import Any

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.http import Response
from mt_eval_engines.hosted import Hosted, Pairs

_FREE_HOST = "api-free.deepl.com"


class _NotThere(Fault):
    pass


class DeepL(Hosted):
    """DeepL's API. Its free plan may train on what it is sent."""

    name = "deepl"
    url, path = "https://api.deepl.com", "/v2(/translate)?"
    domains = (".deepl.com",)
    key_name = "DEEPL_API_KEY"
    price = 25.0
    # A body may have 128 KiB, and a character takes up to 12 bytes of JSON.
    most_texts, most_characters = 50, 10_000

    @property
    def _is_free(self) -> bool:
        return self._key.endswith(":fx") or _FREE_HOST in (self._options.base_url or "").lower()

    def adjust_to_plan(self) -> None:
        if self._is_free:
            self.url, self.price = f"https://{_FREE_HOST}", 0.0

    def may_train(self) -> str | None:
        if self._is_free:
            return "DeepL's free plan may train on it. Use the key of a paid plan."
        return super().may_train()

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"DeepL-Auth-Key {self._key}"}

    async def languages(self) -> Pairs:
        try:
            return await self.ask("v3/languages?resource=translate_text&include=beta", None, _pairs)
        except _NotThere:
            sources, targets = [
                await self.ask(f"v2/languages?type={side}", None, _codes)
                for side in ("source", "target")
            ]
            return dict.fromkeys(sources, targets)

    async def send(self, texts: Sequence[str]) -> Sequence[str]:
        codes = {f"{side}_lang": code.upper() for side, code in self._codes.items()}
        return await self.ask(
            "v2/translate",
            {"text": texts, **codes},
            lambda reply: [item["text"] for item in reply["translations"]],
        )

    def fault(self, response: Response, said: str) -> Fault | None:
        if response.status == 404:
            return _NotThere(f"deepl refused ({said}). Check the address.", Remedy.STOP)
        return self.out_of_quota(said) if response.status == 456 else None


def _pairs(reply: Any) -> Pairs:
    targets = [item["lang"].lower() for item in reply if item["usable_as_target"]]
    return {item["lang"].lower(): targets for item in reply if item["usable_as_source"]}


def _codes(reply: Any) -> list[str]:
    return [item["language"].lower() for item in reply]
