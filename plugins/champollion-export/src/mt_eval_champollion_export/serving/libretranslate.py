"""LibreTranslate's protocol, which Weblate and other tools for translators speak."""

from functools import partial
from typing import Any

from aiohttp import web

from mt_eval_champollion_export.serving.service import Refusal, Service
from mt_eval_harness.documents import short_code
from mt_eval_harness.language import language_code, language_name

PREFIX = "/libretranslate"


def routes(service: Service) -> list[web.RouteDef]:
    return [
        web.get(f"{PREFIX}/languages", partial(_languages, service)),
        web.post(f"{PREFIX}/translate", partial(_translate, service)),
    ]


def _codes(locale: str | None) -> list[str]:
    """An app may call Northern Sami se or sme."""
    return (
        list(dict.fromkeys([short_code(locale), language_code(locale), locale])) if locale else []
    )


async def _languages(service: Service, request: web.Request) -> web.Response:
    service.refuse_pages(request)
    sources, targets = map(_codes, service.claims.locales)
    if not (sources and targets):
        raise Refusal(
            400, "This pipeline does not name its languages. Give its run or config both locales."
        )
    return web.json_response(
        [
            {"code": code, "name": language_name(code), "targets": targets * (code in sources)}
            for code in dict.fromkeys([*sources, *targets])
        ]
    )


async def _translate(service: Service, request: web.Request) -> web.Response:
    """The protocol has no way to fail one text of several, so then they all fail."""
    service.refuse_pages(request)
    body = await _body(request)
    if not service.admits(request, str(body.get("api_key") or "")):
        raise Refusal(403, "Invalid API key. It must be this server's MT_EVAL_SERVE_TOKEN.")
    given, source = body.get("q"), body.get("source")
    if not isinstance(given, str | list):
        raise Refusal(400, "Invalid request: q must be a text, or a list of texts.")
    service.check_languages(
        {"source": None if source == "auto" else source, "target": body.get("target")}
    )
    texts = dict(enumerate([given] if isinstance(given, str) else given, 1))
    wanted = {str(n): q for n, q in texts.items() if not isinstance(q, str) or q.strip()}
    done = await service.translate(wanted, "message")
    if done.errors:
        number, why = next(iter(done.errors.items()))
        is_fault = any(outcome.is_fault for outcome in done.outcomes.values())
        raise Refusal(500 if is_fault else 400, f"Text {number} of {len(texts)} failed: {why}")
    found = [done.translations.get(str(n), text) for n, text in texts.items()]
    return web.json_response({"translatedText": found[0] if isinstance(given, str) else found})


async def _body(request: web.Request) -> dict[str, Any]:
    try:
        is_json = request.content_type == "application/json"
        body = await request.json() if is_json else dict(await request.post())
    except (ValueError, LookupError, RecursionError, web.RequestPayloadError):
        body = None
    if not isinstance(body, dict):
        raise Refusal(400, "Invalid request: the body must be a JSON object, or a form.")
    return body
