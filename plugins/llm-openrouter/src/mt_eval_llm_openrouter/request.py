"""The body of a request, its cache keys, and what it could cost."""

import json
import math
from collections.abc import Sequence
from typing import Any

from mt_eval_harness.config import RunConfig
from mt_eval_harness.files import hash_value
from mt_eval_llm_openrouter import parameters
from mt_eval_llm_openrouter.catalogue import Model
from mt_eval_llm_openrouter.material import opening
from mt_eval_llm_openrouter.options import Options
from mt_eval_llm_openrouter.prompt import RESPONSE_FORMAT, Prompt, Segment
from mt_eval_llm_openrouter.window import Window

_ROOM_TO_THINK = 2048
_BYTES_A_TOKEN = 3.5
_LEAST_CACHED = 4096  # tokens; some models cache less
_TOKENS_A_CHARACTER = 3  # in the worst case: a script that the tokenizer spells out in bytes
# Otherwise OpenRouter cuts the middle out of a prompt that does not fit a small endpoint.
_UNCOMPRESSED = {"plugins": [{"id": "context-compression", "enabled": False}]}


class Requests:
    """Makes requests for one model with one set of settings."""

    def __init__(
        self,
        url: str,
        model: Model,
        prompt: Prompt,
        options: Options,
        config: RunConfig,
        deny: bool,
        draw: str,
    ) -> None:
        """`draw` is new for each command, so that no other's replies stand in for a sample."""
        self.model, self.prompt, self._options = model, prompt, options
        provider = (options.provider or {}) | ({"data_collection": "deny"} if deny else {})
        optional = {
            "seed": options.seed,
            "reasoning": options.reasoning and {"effort": options.reasoning},
            "provider": provider or None,
            "response_format": None if prompt.plain else RESPONSE_FORMAT,
        }
        self._settings = {"model": model.id, "temperature": config.temperature}
        self._settings |= {key: value for key, value in optional.items() if value is not None}
        batch_size = 1 if prompt.plain else config.batch_size
        refused = parameters.not_taken(url, model.parameters, model.is_routed)
        self.changes = parameters.adapt(self._settings, refused)[1]
        """Those that every request goes with."""
        dropped = [name for name, other in self.changes.items() if other is None]
        taken = {"temperature": 0.0} | {k: v for k, v in self._settings.items() if k not in dropped}
        rest: list[object] = [
            batch_size,
            options.max_tokens,
            options.sample,
            taken,
            prompt.template,
        ]
        rest += [draw] if config.temperature else []
        self._url, self._rest = url, rest
        served = [model.served, model.test_answer] if model.test_answer else model.served
        self.shape = hash_value([url, served, *rest])

    def key(self, segment: Segment) -> str:
        """Covers all that shapes this entry's request, and none of its neighbours in a batch."""
        return hash_value([self.shape, segment])

    def key_under(self, served: str | None, segment: Segment) -> str:
        """The same, for another description of the server's weights."""
        return hash_value([hash_value([self._url, served, *self._rest]), segment])

    def body(self, segments: Sequence[Segment], window: Window, room: float = 1) -> dict[str, Any]:
        """`room` scales the token limit, unless the user set one."""
        needed = sum(_TOKENS_A_CHARACTER * len(segment["source"]) + 16 for segment in segments)
        limit = min(int(room * (_ROOM_TO_THINK + needed)), self.model.longest_reply or 2**20)
        # OpenRouter keeps a session on one provider, and so with one prompt cache.
        has_session = self.model.is_routed and "material" in segments[0]
        return {
            **self._settings,
            **({"session_id": self.shape} if has_session else {}),
            **(_UNCOMPRESSED if self.model.is_routed else {}),
            "messages": self.prompt.messages(segments, window.for_material),
            "max_tokens": self._options.max_tokens or limit,
        }

    @property
    def has_fixed_limit(self) -> bool:
        return self._options.max_tokens is not None


def worst_cost(model: Model, body: dict[str, Any], opening_tokens: int | None = None) -> float:
    """No tokenizer makes more than one token of a byte, and any prompt cache may miss.

    `opening_tokens` is the most that the request's `opening` is known to have.
    """
    if model.highest_price is None:
        return math.inf
    tokens = len(json.dumps(body, ensure_ascii=False).encode())
    if opening_tokens is not None:
        tokens -= max(0, len(opening(body).encode()) - opening_tokens)
    return model.highest_price.of(tokens, body["max_tokens"])


def likely_cost(
    model: Model, body: dict[str, Any], segments: Sequence[Segment], is_first: bool
) -> float | None:
    """A rough guess that leaves reasoning out. Only the first request misses the prompt cache."""
    if not (price := model.price):
        return None
    read = sum(len(message["content"].encode()) for message in body["messages"]) / _BYTES_A_TOKEN
    written = sum(len(segment["source"].encode()) / 2 + 12 for segment in segments)
    cached = len(opening(body).encode()) / _BYTES_A_TOKEN
    rate = max(price.cache_write or 0, price.prompt) if is_first else price.cache_read
    if cached < _LEAST_CACHED or rate is None:
        return price.of(read, written)
    return price.of(read - cached, written) + cached * rate


def no_price(model: Model) -> str:
    return (
        f"--max-cost cannot be kept: the prices of {model.id} are unknown. Choose a model with "
        "prices in `mt-eval list models --live`, or leave the cap out."
    )
