"""`mt-eval serve`."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mt_eval_harness.commands import pipeline_command
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import allow_local_only

if TYPE_CHECKING:
    from mt_eval_harness.rebuilding import BaseTranslator


@pipeline_command("serve")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. To serve other machines, also set MT_EVAL_SERVE_TOKEN.",
)
@click.option(
    "--port",
    default=8379,
    show_default=True,
    type=click.IntRange(0, 65535),
    metavar="NUMBER",
    help="The port to listen on; 0 picks a free one.",
)
@click.option("--allow-hosted", is_flag=True, help="Let the pipeline send text off this machine.")
@allow_local_only
def serve(
    log: dict[str, Any] | None,
    rebuild: Callable[[], "BaseTranslator"],
    host: str,
    port: int,
    allow_hosted: bool,
    allow_local_only: bool,
) -> None:
    """Serve the pipeline of a log or a config, for champollion, Weblate and the like.

    \b
    Example:
      mt-eval serve --report eval/logs/report.json
      mt-eval serve --config best.toml --memory memory.csv
    """
    from mt_eval_harness.sharing import is_loopback, may_send

    token = os.environ.get("MT_EVAL_SERVE_TOKEN", "").strip() or None
    if not token and not is_loopback(host):
        raise InputError(
            f"Other machines could reach --host '{host}'. Set MT_EVAL_SERVE_TOKEN to a long random "
            "secret for clients to send, or leave out --host."
        )

    from mt_eval_champollion_export.serving.claims import check_stays_here
    from mt_eval_champollion_export.serving.process import run
    from mt_eval_champollion_export.serving.worker import Worker

    def build() -> "BaseTranslator":
        translator = rebuild()
        if not allow_hosted:
            check_stays_here(translator.sends_to)
        if not (allow_local_only or may_send(translator.sharing, [host])):
            raise InputError(
                "This pipeline's translations may repeat local-only text, and other machines could "
                "ask for them. Leave out --host or, if its owners agree, add --allow-local-only."
            )
        return translator

    run(Worker(build), host, port, token)
