"""The method `google`."""

import re
from collections.abc import Sequence

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.http import Response
from mt_eval_engines.hosted import Hosted, Pairs

_API = "language/translate/v2"


class Google(Hosted):
    """Google Cloud Translation, version 2."""

    name = "google"
    url, path = "https://translation.googleapis.com", "/language/translate(/v2)?"
    domains = (".googleapis.com",)
    key_name = "GOOGLE_TRANSLATE_API_KEY"
    price = 20.0
    most_texts, most_characters = 128, 5_000

    def headers(self) -> dict[str, str]:
        return {"X-Goog-Api-Key": self._key}

    async def languages(self) -> Pairs:
        codes = await self.ask(
            f"{_API}/languages?target=en",
            None,
            lambda reply: [str(item["language"]) for item in reply["data"]["languages"]],
        )
        return dict.fromkeys(codes, codes)

    async def send(self, texts: Sequence[str]) -> Sequence[str]:
        # The default format is HTML, in which an apostrophe comes back as an entity.
        return await self.ask(
            _API,
            {"q": texts, **self._codes, "format": "text"},
            lambda reply: [item["translatedText"] for item in reply["data"]["translations"]],
        )

    def fault(self, response: Response, said: str) -> Fault | None:
        about = response.text.lower()
        if response.status in (403, 429) and re.search("daily ?limit|per day", about):
            return self.out_of_quota(said)
        if response.status == 403 and re.search("rate ?limit|per minute", about):
            return Fault(said, Remedy.SLOW_DOWN, wait=response.wait)
        if response.status == 403 and "quota" in about:
            return self.out_of_quota(said)
        if response.status == 400 and re.search("api.?key|keyinvalid", about):
            return Fault(f"google refused the key in {self.key_name} ({said}).", Remedy.STOP)
        if response.status == 400 and re.search("too (many|long|large)|payload size", about):
            return Fault(said, Remedy.SPLIT)
        return None
