"""The server's life: its socket, its start, and its end at a signal."""

import asyncio
import contextlib
import logging
import os
import signal
import socket
import sys
from collections.abc import Mapping
from typing import Any

from aiohttp import web

from mt_eval_champollion_export.serving.api import Service
from mt_eval_champollion_export.serving.claims import Claims
from mt_eval_champollion_export.serving.worker import Worker
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, stdout_to_stderr, warn

_GRACE_SECONDS = 3


def run(log: Mapping[str, Any], worker: Worker, host: str, port: int, token: str | None) -> None:
    """Serve until SIGINT or SIGTERM."""
    _listen(host, port).close()  # a busy port is reported before the slow start
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        try:
            with stdout_to_stderr():
                translator = worker.start()
            for message in translator.warnings:
                warn(message)
            claims = Claims.of(log, translator.resources, translator.sends_to)
            with _listen(host, port) as listener:
                asyncio.run(_serve(Service(claims, worker, token), listener))
        finally:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
            with stdout_to_stderr():
                is_closed = worker.close(_GRACE_SECONDS)
    if not is_closed:
        warn("The method was still busy, and was not waited for.")
        sys.stdout.flush()
        os._exit(0)  # an ordinary exit would wait for any thread that the method started


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:
        raise InputError(
            f"Cannot listen on port {port} of {host}: {getattr(error, 'strerror', error)}. "
            "Check --host, or give another --port; 0 picks a free one."
        ) from error


async def _serve(service: Service, listener: socket.socket) -> None:
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: received.append(number))
    # aiohttp's report of a malformed request quotes it, with any key or text that it holds.
    silent = logging.getLogger(__name__)
    silent.disabled = True
    runner = web.AppRunner(
        service.application(),
        access_log=None,
        logger=silent,
        handler_cancellation=True,
        shutdown_timeout=_GRACE_SECONDS / 2,
    )
    await runner.setup()
    try:
        site = web.SockSite(runner, listener)
        await site.start()
        echo(f"Serving {service.claims.pair} at {site.name}/translate")
        echo("Press Ctrl-C to stop.", err=True)
        with stdout_to_stderr():
            while not received:  # a signal does not always wake a sleeping loop
                await asyncio.sleep(0.1)
            await runner.cleanup()
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
