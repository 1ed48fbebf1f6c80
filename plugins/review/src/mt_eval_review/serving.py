"""The server that gives each reviewer their page and takes their answers."""

import asyncio
import contextlib
import json
import logging
import secrets
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aiohttp import web

from mt_eval_harness.errors import InputError
from mt_eval_harness.stopping import on_signals
from mt_eval_harness.terminal import echo, warn
from mt_eval_review import messages, page, store, withholding
from mt_eval_review.handout import Handout
from mt_eval_review.learning import pass_withdrawals_on
from mt_eval_review.plan import Plan
from mt_eval_review.progress import Progress

_MOST_BYTES = 2 * 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


class Site:
    """It holds no answer in memory: each is on the disk before the page is told so."""

    def __init__(self, folder: Path, plan: Plan, words: Mapping[str, Any]) -> None:
        self._folder, self._plan, self._words = folder, plan, words
        self._shown: dict[str, str] = {}
        self._writing = asyncio.Lock()  # SQLite's own waiting takes no turns

    def application(self) -> web.Application:
        application = web.Application(client_max_size=_MOST_BYTES)
        application.router.add_get("/r/{token}", self._get)
        application.router.add_post("/r/{token}", self._post)
        return application

    def show_progress(self, opened: store.Store, reviewer: store.Reviewer) -> None:
        line = str(Progress.of(opened, self._plan, reviewer))
        if self._shown.get(reviewer.id) != line:
            self._shown[reviewer.id] = line
            echo(line, err=True)

    async def _get(self, request: web.Request) -> web.Response:
        text = await self._in_thread(self._page, request.match_info["token"])
        response = web.Response(text=text, content_type="text/html", headers=_HEADERS)
        response.enable_compression()
        return response

    async def _post(self, request: web.Request) -> web.Response:
        reviewer = await self._in_thread(self._owner, request.match_info["token"])
        try:
            message = messages.read(json.loads(await request.read()), self._plan, "The request")
        except (InputError, ValueError, RecursionError) as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        if message.reviewer != reviewer.id:
            raise web.HTTPBadRequest(text="These answers belong to another link.")
        async with self._writing:
            receipt = await self._in_thread(self._receive, message)
        return web.json_response(receipt, headers=_HEADERS)

    async def _in_thread(self, job: Any, argument: Any) -> Any:
        try:
            return await asyncio.to_thread(job, argument)
        except InputError as error:  # the disk's; the page keeps its answers and tries again
            warn(str(error))
            raise web.HTTPServiceUnavailable from None

    def _owner(self, token: str) -> store.Reviewer:
        with store.opened(self._folder) as opened:
            for reviewer in opened.reviewers():
                if token.isascii() and secrets.compare_digest(reviewer.token, token):
                    return reviewer
        raise web.HTTPNotFound(text="This link opens nothing. Ask the organiser for yours.")

    def _page(self, token: str) -> str:
        reviewer = self._owner(token)
        with store.opened(self._folder) as opened:
            handout = Handout.of(opened, self._plan, reviewer, self._words)
        return page.render(handout, is_served=True)

    def _receive(self, message: messages.Message) -> dict[str, Any]:
        with store.opened(self._folder, to_write=True) as opened:
            try:
                reviewer = messages.receive(opened, self._plan, message, "The request")
            except InputError as error:
                raise web.HTTPBadRequest(text=str(error)) from None
        with store.opened(self._folder) as opened:
            withholding.pass_on(self._folder, self._plan, opened)
            self.show_progress(opened, reviewer)
        for said in pass_withdrawals_on(self._folder) if message.withdrawn else ():
            echo(said, err=True)
        return {"saved": reviewer.id, "withdrawn": reviewer.withdrawn_at}


def serve(folder: Path, plan: Plan, words: Mapping[str, Any], host: str, port: int) -> None:
    """Until a signal comes."""
    host, site = host.strip("[]"), Site(folder, plan, words)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise InputError(
            f"Cannot listen on port {port} of {host}: {error}. Check --host, or change --port."
        ) from None
    address = f"http://{_in_links(host)}:{listener.getsockname()[1]}"
    with listener, on_signals(), contextlib.suppress(KeyboardInterrupt):
        with store.opened(folder) as opened:
            for reviewer in opened.reviewers():
                echo(f"{reviewer.name}  {address}/r/{reviewer.token}")
            echo("Give each reviewer only their own link. Press Ctrl-C to stop.", err=True)
            for reviewer in opened.reviewers():
                site.show_progress(opened, reviewer)
        logging.getLogger("aiohttp.server").disabled = True  # its reports quote links and text
        web.run_app(
            site.application(), sock=listener, print=None, access_log=None, shutdown_timeout=2
        )


def _in_links(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):
        warn(
            "The links have this computer's name. If a phone cannot find it by that, put the "
            "computer's address on the network in its place."
        )
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host
