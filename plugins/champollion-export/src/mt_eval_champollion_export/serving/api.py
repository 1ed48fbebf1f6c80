"""champollion's `service-api/1` over HTTP."""

import asyncio
import hmac
import json
import re
from collections.abc import Mapping
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from mt_eval_champollion_export.serving.claims import Claims
from mt_eval_champollion_export.serving.memory import Busy, Memory, Outcome
from mt_eval_champollion_export.serving.worker import Worker
from mt_eval_harness.documents import Passage, split_markdown
from mt_eval_harness.language import language_code
from mt_eval_harness.sharing import is_loopback
from mt_eval_harness.terminal import warn

_MOST_BYTES, _MOST_KEYS, _MOST_CHARACTERS = 1_000_000, 500, 20_000
_SURROGATE = re.compile("[\ud800-\udfff]")


class Value:
    def __init__(self, text: str, is_markdown: bool) -> None:
        self._document = split_markdown(text, keep_lines=False) if is_markdown else None
        self.passages = self._document.passages if self._document else [Passage(text)]

    def translated(self, done: Mapping[Passage, Outcome]) -> str:
        """Raises ValueError, with the reason, if any part of it failed."""
        outcomes = [done[passage] for passage in self.passages]
        if failed := next((outcome for outcome in outcomes if outcome.error), None):
            raise ValueError(failed.error)
        if self._document is None:
            return outcomes[0].text
        for position, outcome in enumerate(outcomes):
            self._document.put(position, outcome.text)
        return str(self._document.content())


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def _error(status: int, message: str) -> web.Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}.get(status)
    return web.json_response({"error": {"message": message}}, status=status, headers=headers)


@web.middleware
async def _json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except _Refusal as refusal:
        return _error(refusal.status, str(refusal))
    except Busy:
        return _error(429, "Too much text is waiting to be translated. Try again soon.")
    except web.HTTPRequestEntityTooLarge:
        return _error(413, f"A request may have at most {_MOST_BYTES:,} bytes.")
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed):
        return _error(404, "No such route. There are POST /translate and GET /health.")
    except Exception as error:  # its message may quote the text
        warn(f"A request failed with {type(error).__name__}.")
        return _error(500, f"The server failed with {type(error).__name__}.")


class Service:
    def __init__(self, claims: Claims, worker: Worker, token: str | None) -> None:
        self.claims, self._token = claims, token
        self._memory = Memory(worker.translate)

    def application(self) -> web.Application:
        app = web.Application(middlewares=[_json_errors], client_max_size=_MOST_BYTES)
        app.add_routes([web.get("/health", self._health), web.post("/translate", self._translate)])
        return app

    def _refuse_pages(self, request: web.Request) -> None:
        """With no token, any page in the user's browser could spend money or read the output."""
        is_page = "Origin" in request.headers or not is_loopback(
            request.headers.get("Host", "localhost")
        )
        if is_page and not self._token:
            raise _Refusal(
                403,
                "With no MT_EVAL_SERVE_TOKEN, this server answers only to a loopback address, "
                "and never to a web page.",
            )

    def _check_token(self, request: web.Request) -> None:
        if not self._token:
            return
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        theirs, ours = (t.encode(errors="surrogateescape") for t in (given.strip(), self._token))
        if not hmac.compare_digest(theirs, ours) or scheme.lower() != "bearer":
            raise _Refusal(401, "The bearer token must be this server's MT_EVAL_SERVE_TOKEN.")

    async def _health(self, request: web.Request) -> web.Response:
        self._refuse_pages(request)
        return web.json_response(self.claims.health)

    async def _translate(self, request: web.Request) -> web.Response:
        self._refuse_pages(request)
        self._check_token(request)
        body = await _body(request)
        self._check_languages(body)
        is_markdown = body.get("text_format") == "markdown"
        errors = {key: why for key, value in body["keys"].items() if (why := _unusable(value))}
        usable = {key: value for key, value in body["keys"].items() if key not in errors}
        # On a thread, so that /health is answered while a megabyte of Markdown is taken apart.
        values = await asyncio.to_thread(_read, usable, is_markdown)
        done = await self._memory.outcomes(p for value in values.values() for p in value.passages)
        if done and all(outcome.is_fault for outcome in done.values()):
            warn("The method failed on a whole request. The client was told why.")
            raise _Refusal(500, f"The method failed: {next(iter(done.values())).error}")
        translations, failures = await asyncio.to_thread(_written, values, done)
        errors |= failures
        answer = {"translations": translations, "meta": self.claims.meta | _cost(done)}
        if errors:
            answer["errors"] = {key: {"message": why} for key, why in errors.items()}
        return web.json_response(answer, status=207 if errors else 200)

    def _check_languages(self, body: Mapping[str, Any]) -> None:
        ours = {"source_locale": self.claims.source, "target_locale": self.claims.target}
        for field, code in ours.items():
            if (given := body.get(field)) in (None, ""):
                continue
            if not isinstance(given, str) or len(given) > 100 or _SURROGATE.search(given):
                raise _Refusal(400, f"{field} must be a language's code.")
            if code and language_code(given) != code:
                raise _Refusal(
                    400, f"This server translates {self.claims.pair}, but {field} is '{given}'."
                )


async def _body(request: web.Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.read())
    except (ValueError, RecursionError, web.RequestPayloadError):
        raise _Refusal(400, "The body must be JSON.") from None
    if not isinstance(body, dict) or not isinstance(body.get("keys"), dict):
        raise _Refusal(400, 'The body needs an object of texts, as in {"keys": {"a": "Hello"}}.')
    if len(body["keys"]) > _MOST_KEYS:
        raise _Refusal(413, f"A request may have at most {_MOST_KEYS} keys.")
    return body


def _read(texts: Mapping[str, str], is_markdown: bool) -> dict[str, Value]:
    return {key: Value(text, is_markdown) for key, text in texts.items()}


def _written(
    values: Mapping[str, Value], done: Mapping[Passage, Outcome]
) -> tuple[dict[str, str], dict[str, str]]:
    """The translations and the errors, by key."""
    translations, errors = {}, {}
    for key, value in values.items():
        try:
            translations[key] = value.translated(done)
        except ValueError as reason:
            errors[key] = str(reason)
    return translations, errors


def _unusable(value: object) -> str | None:
    if not isinstance(value, str):
        return "The value is not a string."
    if _SURROGATE.search(value):
        return "The value is not valid Unicode."
    if len(value) > _MOST_CHARACTERS:
        return f"The value has more than {_MOST_CHARACTERS:,} characters. Split it."
    return None if value.strip() else "The value is blank."


def _cost(done: Mapping[Passage, Outcome]) -> dict[str, float]:
    """Left out if the cost of any translation is unknown."""
    costs = [(outcome.take_cost(), outcome.error) for outcome in done.values()]
    known = [cost for cost, _ in costs if cost is not None]
    is_unknown = any(cost is None and not error for cost, error in costs)
    return {"cost_usd": sum(known)} if known and not is_unknown else {}
