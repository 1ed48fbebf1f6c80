"""The server's life: its socket, its start, and its end at a signal."""

import contextlib
import logging
import os
import socket
import sys

from aiohttp import web

from mt_eval_champollion_export.serving.api import application
from mt_eval_champollion_export.serving.claims import Claims
from mt_eval_champollion_export.serving.libretranslate import PREFIX
from mt_eval_champollion_export.serving.service import Service
from mt_eval_champollion_export.serving.worker import Worker
from mt_eval_harness.errors import InputError
from mt_eval_harness.stopping import on_signals
from mt_eval_harness.terminal import echo, stdout_to_stderr, warn

_GRACE_SECONDS = 3


def run(worker: Worker, host: str, port: int, token: str | None) -> None:
    """Serve until a signal comes."""
    _listen(host, port).close()  # a busy port is reported before the slow start
    with on_signals(), contextlib.suppress(KeyboardInterrupt):
        try:
            with stdout_to_stderr():
                translator = worker.start()
            for message in translator.warnings:
                warn(message)
            if translator.note:
                echo(translator.note, err=True)
            claims = Claims.of(translator)
            with _listen(host, port) as listener:
                _serve(Service(claims, worker, token), listener)
        finally:
            with on_signals(lambda: None), stdout_to_stderr():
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


def _serve(service: Service, listener: socket.socket) -> None:
    host, port, *_ = listener.getsockname()
    address = f"[{host}]" if ":" in host else host
    echo(f"Serving {service.claims.pair} at http://{address}:{port}/translate")
    echo(f"For Weblate and the like: http://{address}:{port}{PREFIX}/", err=True)
    echo("Press Ctrl-C to stop.", err=True)
    # aiohttp's report of a malformed request quotes it, with any key or text that it holds.
    logging.getLogger("aiohttp.server").disabled = True
    with stdout_to_stderr():
        web.run_app(
            application(service),
            sock=listener,
            print=None,
            access_log=None,
            handler_cancellation=True,
            shutdown_timeout=_GRACE_SECONDS / 2,
        )
