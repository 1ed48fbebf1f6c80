"""champollion's HTTP contract, `service-api/1`, and the application that serves both protocols."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from mt_eval_champollion_export.serving import libretranslate
from mt_eval_champollion_export.serving.memory import Busy, Outcome
from mt_eval_champollion_export.serving.service import Refusal, Service
from mt_eval_champollion_export.serving.values import MOST_BYTES
from mt_eval_harness.documents import Passage
from mt_eval_harness.terminal import warn


def application(service: Service) -> web.Application:
    app = web.Application(middlewares=[_json_errors], client_max_size=MOST_BYTES)
    app.router.add_get("/health", partial(_health, service))
    app.router.add_post("/translate", partial(_translate, service))
    app.add_routes(libretranslate.routes(service))
    return app


@web.middleware
async def _json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as refusal:
        status, message = refusal.status, str(refusal)
    except Busy:
        status, message = 429, "Too much text is waiting to be translated. Try again soon."
    except web.HTTPRequestEntityTooLarge:
        status, message = 413, f"A request may have at most {MOST_BYTES:,} bytes."
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed):
        routes = f"POST /translate, GET /health, and LibreTranslate's under {libretranslate.PREFIX}"
        status, message = 404, f"No such route. There are {routes}."
    except Exception as error:  # its message may quote the text
        warn(f"A request failed with {type(error).__name__}.")
        status, message = 500, f"The server failed with {type(error).__name__}."
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}.get(status)
    said = message if request.path.startswith(libretranslate.PREFIX) else {"message": message}
    return web.json_response({"error": said}, status=status, headers=headers)


async def _health(service: Service, request: web.Request) -> web.Response:
    service.refuse_pages(request)
    return web.json_response(service.claims.health)


async def _translate(service: Service, request: web.Request) -> web.Response:
    """The client shows the reasons in a 207, and never reads the body of a 500."""
    service.refuse_pages(request)
    if not service.admits(request):
        raise Refusal(401, "The bearer token must be this server's MT_EVAL_SERVE_TOKEN.")
    body = await _body(request)
    service.check_languages({key: body.get(key) for key in ("source_locale", "target_locale")})
    form = "markdown" if body.get("text_format") == "markdown" else "string"
    done = await service.translate(body["keys"], form)
    answer = {"translations": done.translations, "meta": service.claims.meta | _cost(done.outcomes)}
    if done.errors:
        answer["errors"] = {key: {"message": why} for key, why in done.errors.items()}
    return web.json_response(answer, status=207 if done.errors else 200)


async def _body(request: web.Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.read())
    except (ValueError, RecursionError, web.RequestPayloadError):
        raise Refusal(400, "The body must be JSON.") from None
    if not isinstance(body, dict) or not isinstance(body.get("keys"), dict):
        raise Refusal(400, 'The body needs an object of texts, as in {"keys": {"a": "Hello"}}.')
    return body


def _cost(done: Mapping[Passage, Outcome]) -> dict[str, float]:
    """Left out if the cost of any translation is unknown."""
    costs = [(outcome.take_cost(), outcome.error) for outcome in done.values()]
    known = [cost for cost, _ in costs if cost is not None]
    is_unknown = any(cost is None and not error for cost, error in costs)
    return {"cost_usd": sum(known)} if known and not is_unknown else {}
