"""A model's context: what fits in it, and whether a server cut a prompt without saying so."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_llm_openrouter.material import opening
from mt_eval_llm_openrouter.prompt import Segment
from mt_eval_llm_openrouter.replies import Reply, Usage

Body = Mapping[str, Any]

_BYTES_A_TOKEN = 3  # English has 4 or more, and a language that is new to the tokenizer 2 or 3
_MOST_CHARACTERS_A_TOKEN = 6.5
_FOR_ENTRIES = 16_000  # tokens
_LEAST_MATERIAL = 1000  # bytes
_SMALLEST = 256  # no context in use is smaller, so a lower count is of something else


class Window:
    def __init__(self, tokens: int | None) -> None:
        self.tokens = tokens
        """None until the catalogue or the server has told."""
        self._cut_at: set[int] = set()
        self._most_material = math.inf

    @property
    def for_material(self) -> float:
        """In bytes. The rest is kept for the entries, their own hints and the reply."""
        tokens = self.tokens - min(self.tokens / 2, _FOR_ENTRIES) if self.tokens else math.inf
        return min(self._most_material, tokens * _BYTES_A_TOKEN)

    def shorten_material(self, body: Body) -> bool:
        """After a request that was too long. False if its material cannot be the cause."""
        size = len(opening(body).encode())
        if size < max(len(_text(body).encode()) / 2, _LEAST_MATERIAL):
            return False
        self._most_material = min(self._most_material, size * 2 / 3)
        return True

    def narrow(self, tokens: int | None) -> None:
        if tokens:
            self.tokens = min(self.tokens or tokens, tokens)

    def fits(self, body: Body, segments: Sequence[Segment]) -> bool:
        """By an estimate. The server has the last word."""
        return self._left(body) >= self._for_reply(segments)

    def limited(self, body: Body, segments: Sequence[Segment]) -> dict[str, Any]:
        """With no longer a reply allowed than there is room for."""
        least = min(self._for_reply(segments), (self.tokens or math.inf) / 2)
        return {**body, "max_tokens": int(min(body["max_tokens"], max(self._left(body), least)))}

    def _left(self, body: Body) -> float:
        return (self.tokens or math.inf) - len(_text(body).encode()) / _BYTES_A_TOKEN - 32

    def _for_reply(self, segments: Sequence[Segment]) -> int:
        spare = min(256, (self.tokens or 0) // 8)
        return spare + sum(len(segment["source"].encode()) + 16 for segment in segments)

    def was_overrun(self, body: Body, reply: Reply, loaded_with: int | None) -> bool:
        """Whether the model answered without the whole prompt before it.

        Ollama counts the tokens that it kept, and drops more of them if the reply needs the room.
        `loaded_with` is its context, if it tells.
        """
        usage = reply.usage or Usage()
        count = usage.prompt_tokens or 0
        if loaded_with:
            self.tokens = loaded_with
            if count + (usage.completion_tokens or 1) > loaded_with:
                return True
        if count < (_SMALLEST // 2 if reply.is_ollama else _SMALLEST):
            return False
        looks_full = reply.is_ollama and not loaded_with and count % 512 == 0
        if is_cut := looks_full or count in self._cut_at or count < _fewest_tokens(_text(body)):
            self._cut_at.add(count)
            self.narrow(None if loaded_with else count)
        return is_cut


def _text(body: Body) -> str:
    return "\n".join(message["content"] for message in body["messages"])


def _fewest_tokens(text: str) -> float:
    """Tokens do not span words, and are long only where one sign is repeated."""
    words = re.sub(r"(.)\1+", r"\1", text).split()
    return max(0.9 * len(words), len(" ".join(words)) / _MOST_CHARACTERS_A_TOKEN)
