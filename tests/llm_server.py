"""A loopback server that speaks OpenRouter's protocol, for faults. It claims nothing on quality."""

import asyncio
import json
import threading

from aiohttp import web

PRICES = {"prompt": "0.000001", "completion": "0.000002"}
MODELS = ["google/gemini-2.5-flash", "anthropic/claude-sonnet-4", "openai/gpt-4.1"]
COST = 0.001
SOURCES = ["The dog sleeps", "A river flows past", "We sing", "Snow falls at night"]


def translation(source):
    return source.swapcase()


def segments(body):
    text = body["messages"][-1]["content"]
    return json.loads(text)["segments"] if text.startswith('{"segments"') else [{"source": text}]


def items(body):
    return [{"id": s["id"], "text": translation(s["source"])} for s in segments(body)]


def completion(content, finish="stop", **extra):
    """`content` is text, None, or the list that goes under "translations"."""
    if isinstance(content, list):
        content = json.dumps({"translations": content}, ensure_ascii=False)
    usage = {"prompt_tokens": 100, "completion_tokens": 41, "cost": COST}
    choice = {"message": {"content": content}, "finish_reason": finish}
    return {"choices": [choice], "usage": usage} | extra


def good(body):
    return completion(items(body))


def error(status, message, headers=None, **metadata):
    body = {"error": {"code": status, "message": message, "metadata": metadata}}
    return web.json_response(body, status=status, headers=headers)


class Server:
    """`script` holds one handler for each coming request; after them, `default` answers."""

    def __init__(self):
        self.script = []
        self.default = good
        self.catalogue = [{"id": name, "pricing": PRICES} for name in MODELS]
        self.latency = 0
        self.bodies = []
        self.headers = []
        self.billed = 0
        self.active = []
        self._active = 0
        self._loop = asyncio.new_event_loop()

    def __enter__(self):
        app = web.Application()
        self.add_routes(app.router)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def add_routes(self, router):
        router.add_post("/v1/chat/completions", self._complete)
        router.add_get("/v1/models", self._models)

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def asked(self):
        """The sources of each request."""
        return [[segment["source"] for segment in segments(body)] for body in self.bodies]

    async def _models(self, request):
        self.headers.append(request.headers)
        return web.json_response({"data": self.catalogue})

    async def _complete(self, request):
        body = await request.json()
        self.bodies.append(body)
        self.headers.append(request.headers)
        handler = self.script.pop(0) if self.script else self.default
        self._active += 1
        self.active.append(self._active)
        try:
            await asyncio.sleep(self.latency)
            is_raw = asyncio.iscoroutinefunction(handler)
            reply = await handler(request) if is_raw else handler(body)
        finally:
            self._active -= 1
        if isinstance(reply, dict):
            self.billed += (reply.get("usage") or {}).get("cost") or 0
            return web.json_response(reply)
        return reply
