"""The server that requests go to, and the key that may go with them."""

import re
from collections.abc import Callable
from typing import Any

from mt_eval_calls.faults import Fault
from mt_eval_calls.http import Endpoint
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value
from mt_eval_llm_openrouter.catalogue import Catalogue, as_dict, is_ollamas
from mt_eval_llm_openrouter.options import OPENROUTER

KEY_NAME = "OPENROUTER_API_KEY"
_LIST_SECONDS, _TEST_SECONDS, _MOST_TESTS = 15, 120, 6
_TEST: dict[str, Any] = {
    "messages": [{"role": "user", "content": "Translate: The river is cold in the morning."}],
    "temperature": 0,
    "max_tokens": 1,
    "logprobs": True,
    "top_logprobs": 5,
    "cache_prompt": False,
}


class Server(Endpoint):
    """OpenRouter's key goes to OpenRouter alone, unless `key_name` names it."""

    def __init__(
        self, base_url: str, key_name: str | None, secret: Callable[[str], str | None]
    ) -> None:
        url = base_url.strip().rstrip("/").removesuffix("/chat/completions")
        if key_name and not (re.fullmatch(r"[A-Z_][A-Z\d_]*", key_name) or secret(key_name)):
            raise InputError("api_key_env takes the name of a variable, never the key itself.")
        self.key_name = key_name or (KEY_NAME if url == OPENROUTER else None)
        self.key = key = secret(self.key_name) if self.key_name else None
        if key and not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"{self.key_name} holds spaces or odd characters. Copy the key again.")
        self._signed = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(url, key=key, headers=self._signed)

    def require_key(self) -> None:
        if self.key_name and not self.key:
            raise InputError(
                f"{self.key_name} not set. Set it in either way:\n"
                f"  export {self.key_name}=...\n"
                f"  or put the line {self.key_name}=... in a file called .env in this folder\n"
                "To try mt-eval offline, with no key:\n"
                "  mt-eval run --corpus axolotl-azz-dev --method learned-lexicon"
            )

    async def catalogue(self) -> Catalogue | str:
        """The server's catalogue, which is then remembered; or why there is none."""
        try:
            response = await self.exchange("models", None, _LIST_SECONDS)
        except Fault as fault:
            return str(fault).rstrip(".")
        finally:
            await self.close()
        found = Catalogue.parse(self.url, response.json) if response.status == 200 else None
        if found is None:
            return f"HTTP {response.status} with no models"
        if any(map(is_ollamas, found.items.values())):
            for item in await self._from_ollama("api/tags"):
                found.items.get(str(item.get("name")), {})["digest"] = item.get("digest")
        found.remember()
        return found

    async def test_answer(self, model: str) -> str | None:
        """A hash of the odds that the model gives its first word, which any new weights move.

        Other work on the server moves them too, so it is asked until it says the same twice.
        """
        earlier = None
        try:
            for _ in range(_MOST_TESTS):
                body = _TEST | {"model": model}
                reply = await self.exchange("chat/completions", body, _TEST_SECONDS)
                odds = reply.json["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
                if odds == earlier:
                    break
                earlier = odds
        except (Fault, LookupError, TypeError):
            return None
        finally:
            await self.close()
        return hash_value(earlier)[:16] if earlier else None

    async def ollama_context(self, model: str) -> int | None:
        """The context that Ollama has loaded the model with. Only its own API tells."""
        names = model.lower(), f"{model.lower()}:latest"
        for item in await self._from_ollama("api/ps"):
            size = item.get("context_length")
            if str(item.get("name")).lower() in names and isinstance(size, int) and size > 0:
                return size
        return None

    async def _from_ollama(self, path: str) -> list[dict[str, Any]]:
        root = Endpoint(self.url.removesuffix("/v1"), key=self.key, headers=self._signed)
        try:
            listed = as_dict((await root.exchange(path, None, _LIST_SECONDS)).json).get("models")
        except Fault:
            return []
        finally:
            await root.close()
        return list(map(as_dict, listed)) if isinstance(listed, list) else []
