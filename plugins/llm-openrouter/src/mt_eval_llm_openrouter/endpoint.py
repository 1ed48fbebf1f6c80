"""The server that requests go to, and the key that may go with them."""

import re
from collections.abc import Callable

from mt_eval_calls.faults import Fault
from mt_eval_calls.http import Endpoint
from mt_eval_harness.errors import InputError
from mt_eval_llm_openrouter.catalogue import Catalogue, as_dict
from mt_eval_llm_openrouter.options import OPENROUTER

KEY_NAME = "OPENROUTER_API_KEY"
_LIST_SECONDS = 15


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
        found.remember()
        return found

    async def ollama_context(self, model: str) -> int | None:
        """The context that Ollama has loaded the model with. Only its own API tells."""
        root = Endpoint(self.url.removesuffix("/v1"), key=self.key, headers=self._signed)
        try:
            loaded = as_dict((await root.exchange("api/ps", None, _LIST_SECONDS)).json).get(
                "models"
            )
        except Fault:
            return None
        finally:
            await root.close()
        names = model.lower(), f"{model.lower()}:latest"
        for item in map(as_dict, loaded if isinstance(loaded, list) else ()):
            size = item.get("context_length")
            if str(item.get("name")).lower() in names and isinstance(size, int) and size > 0:
                return size
        return None
