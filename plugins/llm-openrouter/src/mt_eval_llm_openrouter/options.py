"""The method's options."""

from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_calls.options import HostOptions
from mt_eval_harness.options import option

NAME = "llm-openrouter"
OPENROUTER = "https://openrouter.ai/api/v1"


def setting(name: str, value: object) -> str:
    """How a message tells the user to set an option."""
    return f"--set {NAME}.{name}={value}"


@attrs.frozen(kw_only=True)
class Options(HostOptions):
    # The method's own fingerprint has the address, in its usual spelling.
    base_url: str = option(
        OPENROUTER,
        "the server's address; for an LLM, that of any OpenAI-compatible server",
        flag="--base-url",
        fingerprint=False,
    )
    api_key_env: str | None = option(
        None, "the environment variable that holds the server's key", fingerprint=False
    )
    coaching_file: Path | None = option(
        None, "rules, terms and style notes, as text or JSON", flag="--coaching-file"
    )
    format: Literal["json", "plain"] = option(
        "json", "plain sends one entry a request, for models that cannot write JSON"
    )
    max_tokens: int | None = option(
        None, "the longest reply; by default it follows the batch's length", minimum=1
    )
    reasoning: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = option(
        None, "a reasoning model's effort"
    )
    seed: int | None = option(None, "passed to the model, which may ignore it")
    sample: int = option(
        0,
        "change this number to ask again at temperature 0, while the cache keeps earlier replies",
        minimum=0,
    )
    provider: dict[str, Any] | None = option(None, "OpenRouter's routing preferences")
    check_tokens: bool = option(
        True, "reject a reply whose token count shows that its prompt was cut", fingerprint=False
    )
