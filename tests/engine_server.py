"""Loopback servers that keep the hosted engines' contracts. They claim nothing on quality."""

import html

from aiohttp import web

from llm_server import Server, translation

KEY = "test-key-0123456789"
KEY_NAMES = {
    "google": "GOOGLE_TRANSLATE_API_KEY",
    "microsoft": "MICROSOFT_TRANSLATOR_KEY",
    "deepl": "DEEPL_API_KEY",
    "libretranslate": "LIBRETRANSLATE_API_KEY",
}


def error(engine, code, message, headers=None):
    """In that engine's form. Microsoft's codes have six digits."""
    body = {
        "google": {"error": {"code": code, "message": message, "errors": [{"message": message}]}},
        "microsoft": {"error": {"code": int(f"{code:0<6}"), "message": message}},
        "deepl": {"message": message},
        "libretranslate": {"error": message},
    }[engine]
    return web.json_response(body, status=int(str(code)[:3]), headers=headers)


class Engines(Server):
    """All four at one address. `script` and `default` get the texts, and may give a fault."""

    def __init__(self):
        super().__init__()
        self.default = lambda texts: None
        self.languages = ["en", "es", "qu", "ay"]
        self.has_v3 = True
        self.sent, self.pairs, self.urls = [], [], []

    @property
    def root(self):
        return self.url.removesuffix("/v1")

    def add_routes(self, router):
        router.add_post("/language/translate/v2", self._google)
        router.add_get("/language/translate/v2/languages", self._google_languages)
        router.add_post("/v2/translate", self._deepl)
        router.add_route("*", "/v{version}/languages", self._deepl_languages)
        router.add_post("/translate", self._microsoft_or_libre)
        router.add_get("/languages", self._microsoft_or_libre_languages)

    def _answer(self, request, texts, pair, wrap):
        self.sent.append(texts)
        self.pairs.append(pair)
        self.urls.append(str(request.url))
        self.headers.append(request.headers)
        given = (self.script.pop(0) if self.script else self.default)(texts)
        if isinstance(given, web.Response):
            return given
        return web.json_response(wrap(list(map(translation, texts)) if given is None else given))

    async def _google(self, request):
        body = await request.json()
        if request.headers.get("X-Goog-Api-Key") != KEY:
            return error("google", 400, "API key not valid. Please pass a valid API key.")
        if len(body["q"]) > 128:
            return error("google", 400, "Too many text segments")
        escape = str if body.get("format") == "text" else html.escape

        def wrap(texts):
            return {"data": {"translations": [{"translatedText": escape(t)} for t in texts]}}

        return self._answer(request, body["q"], (body["source"], body["target"]), wrap)

    async def _google_languages(self, _):
        listed = [{"language": code, "name": code} for code in self.languages]
        return web.json_response({"data": {"languages": listed}})

    async def _deepl(self, request):
        body = await request.json()
        if request.headers.get("Authorization", "").removesuffix(":fx") != f"DeepL-Auth-Key {KEY}":
            return error("deepl", 403, "Forbidden")
        if len(body["text"]) > 50 or request.content_length > 128 * 1024:
            return error("deepl", 413, "Too large")
        about = {"detected_source_language": body["source_lang"]}

        def wrap(texts):
            return {"translations": [about | {"text": t, "billed_characters": 1} for t in texts]}

        return self._answer(request, body["text"], (body["source_lang"], body["target_lang"]), wrap)

    async def _deepl_languages(self, request):
        if request.match_info["version"] == "2":
            return web.json_response([{"language": c.upper(), "name": c} for c in self.languages])
        if not self.has_v3:
            return error("deepl", 404, "Not found")
        listed = [
            {"lang": c, "name": c, "usable_as_source": "-" not in c, "usable_as_target": c != "en"}
            for c in [*self.languages, "en-us", "en-gb"]
        ]
        return web.json_response(listed)

    async def _microsoft_or_libre(self, request):
        body, query = await request.json(), request.query
        if query.get("api-version") != "3.0":
            if body.get("api_key", KEY) != KEY:
                return error("libretranslate", 403, "Invalid API key")
            assert body["format"] == "text"
            pair = body["source"], body["target"]
            return self._answer(request, body["q"], pair, lambda texts: {"translatedText": texts})
        texts = [item["Text"] for item in body]
        if request.headers.get("Ocp-Apim-Subscription-Key") != KEY:
            return error("microsoft", 401000, "Credentials are missing or invalid.")
        if len(texts) > 1000 or len("".join(texts).encode("utf-16-le")) > 100_000:
            return error("microsoft", 400077, "The maximum request size has been exceeded.")

        def wrap(texts):
            return [{"translations": [{"text": text, "to": query["to"]}]} for text in texts]

        return self._answer(request, texts, (query["from"], query["to"]), wrap)

    async def _microsoft_or_libre_languages(self, request):
        if request.query.get("api-version") == "3.0":
            return web.json_response({"translation": {code: {} for code in self.languages}})
        targets = [code for code in self.languages if code != "es"]  # its pairs are directed
        return web.json_response([{"code": code, "targets": targets} for code in self.languages])
