"""Getting one completion, in a form that this server takes."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import attrs

from mt_eval_calls import faults
from mt_eval_calls.caller import Bill, Caller
from mt_eval_llm_openrouter import parameters
from mt_eval_llm_openrouter.catalogue import Catalogue, Model
from mt_eval_llm_openrouter.endpoint import Server
from mt_eval_llm_openrouter.material import marked, opening
from mt_eval_llm_openrouter.options import OPENROUTER, Options, setting
from mt_eval_llm_openrouter.replies import Remedy, Reply, Usage, interpret
from mt_eval_llm_openrouter.request import no_price, worst_cost
from mt_eval_llm_openrouter.window import Window

Body = dict[str, Any]
Charge = Callable[[Usage], None]

_MOST_CHARACTERS_A_TOKEN = 8
_PASSING = {Remedy.RETRY: faults.Remedy.RETRY, Remedy.SLOW_DOWN: faults.Remedy.SLOW_DOWN}


class Client:
    def __init__(
        self, server: Server, options: Options, catalogue: Catalogue, caller: Caller
    ) -> None:
        self._server, self._options, self._catalogue = server, options, catalogue
        self.caller = caller
        self.refused: dict[str, set[str]] = defaultdict(set)
        """The parameters that each model does not take."""
        self.windows: dict[str, Window] = {}
        self._has_worked, self._refusals = False, 0
        self._turns: dict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._opening_tokens: dict[tuple[str, str], int | None] = {}
        """For each model and opening that has been sent: the most tokens that it can have."""

    def window(self, model: Model) -> Window:
        return self.windows.setdefault(model.id, Window(model.context_length))

    async def complete(self, model: Model, body: Body, charge: Charge) -> Reply:
        """A completion, or a fault that only another request can mend. `charge` hears each bill."""
        key = model.id, opening(body)
        if key[1]:
            async with self._turns[key]:  # requests that start together would all miss the cache
                if key not in self._opening_tokens:
                    reply = await self._complete(model, body, charge, worst_cost(model, body))
                    if reply.usage or reply.remedy is None:
                        self._opening_tokens[key] = _counted(reply, key[1])
                    return reply
        cost = worst_cost(model, body, self._opening_tokens.get(key))
        return await self._complete(model, body, charge, cost)

    async def _complete(self, model: Model, body: Body, charge: Charge, cost: float) -> Reply:
        if self._options.max_cost is not None and not model.highest_price:
            self.caller.stop(no_price(model))
        while True:
            try:
                reply = await self.caller.call(partial(self._send, model, body, charge), cost)
            except faults.Fault as fault:
                return Reply(str(fault), Remedy.FAIL, lost=fault.is_lost)
            if reply.remedy is not Remedy.ADAPT:
                self._count(reply)
                return reply

    def _count(self, reply: Reply) -> None:
        """An error of which we know nothing stops the run too, if every request gets it."""
        self._has_worked |= reply.remedy is None
        self._refusals += reply.remedy is Remedy.FAIL
        if not self._has_worked and 0 < self._options.stop_after == self._refusals:
            self.caller.stop(f"The server refuses every request ({reply.text}).")

    async def _send(self, model: Model, body: Body, charge: Charge, bill: Bill) -> Reply:
        known = parameters.not_taken(self._server.url, model.parameters, model.is_routed)
        sent, changes = parameters.adapt(body, self.refused[model.id] | known)
        wire = marked(sent) if model.caches_on_request else sent
        reply = interpret(
            await self._server.exchange("chat/completions", wire, self._options.timeout)
        )
        if usage := reply.usage:
            charge(usage)
            bill.cost_usd = usage.cost_usd
            if model.highest_price and usage.prompt_tokens and usage.completion_tokens:
                bill.at_most = model.highest_price.of(usage.prompt_tokens, usage.completion_tokens)
        if advice := self._advice(reply, model, sent):
            raise faults.Fault(advice, faults.Remedy.STOP)
        if reply.remedy in _PASSING:
            remedy = _PASSING[reply.remedy]
            raise faults.Fault(reply.text, remedy, wait=reply.wait, is_lost=reply.lost)
        if reply.remedy is Remedy.ADAPT:
            refused = {*sent, *(message["role"] for message in sent["messages"])} & {*reply.refused}
            self.refused[model.id] |= refused
            return reply if refused else attrs.evolve(reply, remedy=Remedy.FAIL)
        return await self._checked(attrs.evolve(reply, changes=changes), model, body)

    async def _checked(self, reply: Reply, model: Model, body: Body) -> Reply:
        window = self.window(model)
        window.narrow(reply.context)
        if not (self._options.check_tokens and reply.usage):
            return reply
        loaded_with = await self._server.ollama_context(model.id) if reply.is_ollama else None
        if not window.was_overrun(body, reply, loaded_with):
            return reply
        if reply.is_ollama:
            how = (
                "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as "
                f"{max(8192, 4 * (window.tokens or 0))}, or shorten the prompt"
            )
        else:
            how = (
                "Give the server a larger context, or shorten the prompt. If it only counts tokens "
                f"wrongly, give {setting('check_tokens', 'false')}"
            )
        text = (
            f"The server cut the prompt to fit a context of {window.tokens:,} tokens, so its reply "
            f"was not used. {how}."
        )
        return Reply(text, Remedy.SHORTEN, context=window.tokens)

    def _advice(self, reply: Reply, model: Model, body: Body) -> str | None:
        """What to tell the user, if this fault ends the run."""
        said, key = reply.text, self._server.key_name
        match reply.remedy:
            case Remedy.BAD_KEY if key:
                return f"The server refused the key in {key} ({said}). Check it."
            case Remedy.BAD_KEY:
                how = setting("api_key_env", "NAME")
                return f"The server wants a key ({said}). Name the variable that holds it: {how}."
            case Remedy.NO_CREDIT:
                return (
                    f"Your credit is spent, or too low for this request ({said}). Add credit, "
                    f"raise the key's limit or lower {setting('max_tokens', 'N')}. The same "
                    "command then pays only for the rest."
                )
            case Remedy.NO_MODEL:
                return f"{self._catalogue.not_found(model.id)} ({said})"
            case Remedy.ADAPT if "provider" in reply.refused and self._server.url == OPENROUTER:
                return f"OpenRouter refused the option `provider` ({said}). Check it."
            case Remedy.STOP | Remedy.NO_PROVIDER if _has_no_provider(reply) and _denies(body):
                return (
                    f"No provider of {model.id} promises not to train on this text "
                    f"({said}). That is usual for free models. Choose another model or, only if "
                    f"the text's owners agree, give {setting('allow_training', 'true')}."
                )
            case Remedy.STOP if said.startswith("HTTP 404"):
                return f"Check --base-url, and the model in `mt-eval list models --live` ({said})."
            case Remedy.STOP | Remedy.NO_PROVIDER:
                return f"{said.rstrip('.')}."
        return None


def _counted(reply: Reply, text: str) -> int | None:
    """The prompt's tokens, unless they are so few that the server has left the cached ones out."""
    tokens = reply.usage and reply.usage.prompt_tokens
    return tokens if tokens and tokens > len(text) / _MOST_CHARACTERS_A_TOKEN else None


def _has_no_provider(reply: Reply) -> bool:
    return reply.remedy is Remedy.NO_PROVIDER or "no endpoints" in reply.text.lower()


def _denies(body: Body) -> bool:
    return bool(body.get("provider", {}).get("data_collection") == "deny")
