"""Whether a model on a server may have the run's text."""

import re

from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.sharing import is_loopback, may_send
from mt_eval_llm_openrouter.options import NAME, OPENROUTER, Options

_ONLINE = re.compile(r":online\b", re.IGNORECASE)
_SEARCHING = re.compile(r"(^|/)sonar|[/-](search|deep-?research)\b", re.IGNORECASE)
_OLLAMAS_CLOUD = "https://ollama.com"


def check_terms(options: Options, context: Context, url: str, model: str) -> None:
    searches = _ONLINE.search(model) or (_SEARCHING.search(model) and not is_loopback(url))
    if searches and not may_send(context.sharing, None, promised=False):
        raise InputError(
            f"{model} searches the web, which passes text on under other terms. It gets only text "
            "that is marked open, so choose another model."
        )
    if is_loopback(url) and re.search(r":(.*-)?cloud$", model):  # Ollama only passes these on
        url = _OLLAMAS_CLOUD
        if not may_send(context.sharing, [url]):
            raise InputError(f"The text is local-only, and {model} runs at {url}. Choose another.")
    risk = options.unknown_terms(NAME, url)
    if url == OPENROUTER:  # each request asks for providers that do not train
        risk = "It was not asked to rule that out." if options.allow_training else None
    options.check_host(NAME, context, risk)
