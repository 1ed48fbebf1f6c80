"""The method's options."""

from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_harness.options import option

OPENROUTER = "https://openrouter.ai/api/v1"


def setting(name: str, value: object) -> str:
    """How a message tells the user to set an option."""
    return f"--set llm-openrouter.{name}={value}"


@attrs.frozen
class Options:
    # The fingerprint takes the server's host, which a change of port or path leaves alone.
    base_url: str = option(
        OPENROUTER, "any OpenAI-compatible server", flag="--base-url", fingerprint=False
    )
    api_key_env: str | None = option(
        None, "the variable that holds that server's key", fingerprint=False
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
    sample: int = option(0, "another number draws new replies and keeps the cached ones", minimum=0)
    provider: dict[str, Any] | None = option(None, "OpenRouter's routing preferences")
    allow_training: bool = option(
        False, "let providers store and train on no-training text", fingerprint=False
    )
    max_cost: float | None = option(
        None,
        "stop before the whole command spends more US dollars than this",
        flag="--max-cost",
        minimum=0,
        fingerprint=False,
    )
    retries: int = option(4, "further tries after a fault", minimum=0, fingerprint=False)
    backoff: float = option(0.5, "seconds before the first retry", minimum=0, fingerprint=False)
    timeout: float = option(300.0, "seconds for a whole request", minimum=0.01, fingerprint=False)
    deadline: float | None = option(None, "seconds for the whole run", minimum=0, fingerprint=False)
