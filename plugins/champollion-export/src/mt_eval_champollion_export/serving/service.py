"""What both protocols share: who may ask, and how a request's texts are translated."""

import asyncio
import hmac
import re
from collections.abc import Mapping
from itertools import pairwise

import attrs
from aiohttp import web

from mt_eval_champollion_export.serving import values
from mt_eval_champollion_export.serving.claims import Claims
from mt_eval_champollion_export.serving.memory import Memory, Outcome
from mt_eval_champollion_export.serving.worker import Worker
from mt_eval_harness.documents import Passage
from mt_eval_harness.language import language_code
from mt_eval_harness.sharing import is_loopback
from mt_eval_harness.terminal import warn
from mt_eval_harness.text import words

_OUT_OF_MONEY = re.compile(r"(?i)\bcredit\b|--max-cost|\bquota\b")


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@attrs.frozen
class Answer:
    translations: dict[str, str]
    errors: dict[str, str]
    outcomes: Mapping[Passage, Outcome]


class Service:
    def __init__(self, claims: Claims, worker: Worker, token: str | None) -> None:
        self.claims, self._token = claims, token
        self._memory = Memory(worker.translate)

    def refuse_pages(self, request: web.Request) -> None:
        """With no token, any page in the user's browser could spend money or read the output."""
        is_page = "Origin" in request.headers or not is_loopback(
            request.headers.get("Host", "localhost")
        )
        if is_page and not self._token:
            raise Refusal(
                403,
                "With no MT_EVAL_SERVE_TOKEN, this server answers only to a loopback address, "
                "and never to a web page.",
            )

    def admits(self, request: web.Request, key: str = "") -> bool:
        """By its bearer token, or by that key."""
        if not self._token:
            return True
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        given = key or (bearer if scheme.lower() == "bearer" else "")
        theirs, ours = (t.encode(errors="backslashreplace") for t in (given.strip(), self._token))
        return hmac.compare_digest(theirs, ours)

    def check_languages(self, given: Mapping[str, object]) -> None:
        """The source and then the target, by the names of their fields."""
        ours = self.claims.source, self.claims.target
        for (field, locale), code in zip(given.items(), ours, strict=True):
            if locale in (None, ""):
                continue
            if not isinstance(locale, str) or len(locale) > 100 or values.SURROGATE.search(locale):
                raise Refusal(400, f"{field} must be a language's code.")
            if code and language_code(locale) != code:
                raise Refusal(
                    400, f"This server translates {self.claims.pair}, but {field} is '{locale}'."
                )

    async def translate(self, texts: Mapping[str, object], form: str) -> Answer:
        if len(texts) > values.MOST_KEYS:
            raise Refusal(413, f"A request may have at most {values.MOST_KEYS} keys.")
        # On a thread, so that /health is answered while a megabyte of Markdown is taken apart.
        found, errors = await asyncio.to_thread(values.read, texts, form)
        done = await self._memory.outcomes(p for value in found.values() for p in value.passages)
        if faults := [str(outcome.error) for outcome in done.values() if outcome.is_fault]:
            warn(f"The method failed: {_quoting_nothing(faults[0], done)}")
            if len(faults) == len(done) and _OUT_OF_MONEY.search(faults[0]):
                raise Refusal(402, faults[0])  # which no client asks again after
        translations, failures = await asyncio.to_thread(values.written, found, done)
        return Answer(translations, errors | failures, done)


def _quoting_nothing(reason: str, done: Mapping[Passage, Outcome]) -> str:
    """The server prints no text from a request."""
    said = words(reason.casefold())
    pairs = set(pairwise(said))
    for passage in done:
        own = words(passage.text.casefold())
        if not pairs.isdisjoint(pairwise(own)) or (len(own) == 1 and own[0] in said):
            return "its reason quotes the text, so only the client is told it."
    return reason
