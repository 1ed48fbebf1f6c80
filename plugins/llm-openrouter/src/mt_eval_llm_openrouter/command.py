"""`mt-eval list models`."""

from typing import Any

import click

from mt_eval_harness.context import secret
from mt_eval_harness.errors import StopRun
from mt_eval_harness.terminal import echo, echo_json, table
from mt_eval_llm_openrouter.catalogue import Catalogue, Model
from mt_eval_llm_openrouter.endpoint import Server
from mt_eval_llm_openrouter.options import OPENROUTER


@click.command("models")
@click.argument("words", nargs=-1)
@click.option("--live", is_flag=True, help="Fetch the catalogue, with today's prices.")
@click.option(
    "--base-url", metavar="URL", help="List the models of this server, and not OpenRouter's."
)
@click.option("--api-key-env", metavar="NAME", help="The variable that holds that server's key.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def list_models(
    words: tuple[str, ...], live: bool, base_url: str | None, api_key_env: str | None, as_json: bool
) -> None:
    """LLMs and their prices. WORDS keep only the names that have them all.

    Without --live, this is the last catalogue seen, or else a short built-in list.

    \b
    Example:
      mt-eval list models --live gemini flash
    """
    endpoint = Server(base_url or OPENROUTER, api_key_env, secret)
    if live:
        catalogue = _fetch(endpoint)
    else:
        catalogue = Catalogue.remembered(endpoint.url) if base_url else Catalogue.last_seen()
    names = sorted(n for n in catalogue.items if all(word.lower() in n.lower() for word in words))
    rows = [_row(catalogue.model(name, name)) for name in names]
    if as_json:
        echo_json(rows)
    elif rows:
        cells = [
            [
                "unknown" if v is None else f"{v:g}" if isinstance(v, float) else v
                for v in row.values()
            ]
            for row in rows
        ]
        echo(table(cells, ["Model", "$/M tokens in", "$/M tokens out", "Context"]))
    else:
        echo("No model matches." if catalogue.items else "No model is known.")
    if catalogue.seen:
        echo(f"From {catalogue.url}, as seen on {catalogue.seen}.", err=True)
    else:
        echo(
            "No catalogue has been seen yet. Add --live for the whole list, with prices.", err=True
        )


def _fetch(endpoint: Server) -> Catalogue:
    import asyncio

    found = asyncio.run(endpoint.catalogue())
    if isinstance(found, str):
        raise StopRun(f"No catalogue came from {endpoint.url}: {found}. Try without --live.")
    return found


def _row(model: Model) -> dict[str, Any]:
    price = model.price
    return {
        "id": model.id,
        "prompt_usd_per_million": price and round(price.prompt * 1e6, 6),
        "completion_usd_per_million": price and round(price.completion * 1e6, 6),
        "context_length": model.context_length,
    }
