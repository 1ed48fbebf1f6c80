"""Getting one completion, through whatever faults can be waited out."""

import asyncio
import random
import time
from collections.abc import Callable
from typing import Any

import aiohttp

from mt_eval_harness.errors import StopRun
from mt_eval_llm_openrouter import http
from mt_eval_llm_openrouter.catalogue import Catalogue, Model
from mt_eval_llm_openrouter.endpoint import Endpoint
from mt_eval_llm_openrouter.limits import Budget, Throttle
from mt_eval_llm_openrouter.options import Options, setting
from mt_eval_llm_openrouter.replies import Remedy, Reply, Usage, interpret
from mt_eval_llm_openrouter.request import worst_cost

_LONGEST_WAIT = 600  # seconds; rather than wait longer, stop and say so
_GRACE = 2.0  # seconds for the requests in flight at a fatal error, which may be paid for


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        options: Options,
        catalogue: Catalogue,
        concurrency: int,
        budget: Budget | None,
    ) -> None:
        self._endpoint, self._options, self._catalogue = endpoint, options, catalogue
        self._budget = budget
        self._throttle = Throttle(concurrency)
        self._session = http.session()
        self._random = random.Random()
        self._running: set[asyncio.Timeout] = set()
        self._ends = None if options.deadline is None else _now() + options.deadline
        self._answered = False
        self.stopped: str | None = None
        self.requests = 0
        self.lost = 0
        """Requests that may have been billed, with no account of them."""
        self.spent: float | None = 0.0
        self.without_format: set[str] = set()
        """Models that reject `response_format`."""

    async def close(self) -> None:
        await self._session.close()

    def stop(self, reason: str, grace: float = _GRACE) -> None:
        if self.stopped is None:
            self.stopped = reason
            for timeout in self._running:
                if not timeout.expired():
                    timeout.reschedule(_now() + grace)

    async def complete(
        self, model: Model, body: dict[str, Any], charge: Callable[[Usage], None]
    ) -> Reply:
        """A completion, or a fault that only another request can mend. `charge` hears each bill."""
        try:
            if self.stopped:
                raise StopRun(self.stopped)
            async with asyncio.timeout_at(self._ends) as timeout:
                self._running.add(timeout)
                try:
                    return await self._with_retries(model, body, charge)
                finally:
                    self._running.discard(timeout)
        except TimeoutError:
            self.stop(f"The run's deadline of {self._options.deadline} s has passed.")
        except StopRun as stop:
            self.stop(str(stop))
        return Reply(f"not translated: {self.stopped}", Remedy.STOP)

    async def _with_retries(
        self, model: Model, body: dict[str, Any], charge: Callable[[Usage], None]
    ) -> Reply:
        faults = 0.0
        while True:
            reply, had_format = await self._once(model, body, faults)
            if reply.usage:
                charge(reply.usage)
            if reply.remedy is Remedy.DROP_FORMAT and had_format:
                self.without_format.add(model.id)
                continue
            if advice := self._advice(reply, model, body):
                raise StopRun(advice)
            if reply.remedy not in (Remedy.RETRY, Remedy.SLOW_DOWN):
                return reply
            # A rate limit is no fault of this request, so it uses up half a try.
            faults += 0.5 if reply.remedy is Remedy.SLOW_DOWN else 1
            if faults > self._options.retries:
                return reply
            await asyncio.sleep(self._delay(reply, faults))

    def _delay(self, reply: Reply, faults: float) -> float:
        backoff = min(30.0, self._options.backoff * 2 ** (faults - 1))
        return (reply.wait or 0) + backoff * self._random.uniform(0.5, 1.5)

    async def _once(self, model: Model, body: dict[str, Any], faults: float) -> tuple[Reply, bool]:
        async with self._throttle.slot():
            reserved = await self._budget.reserve(worst_cost(model, body)) if self._budget else 0.0
            reply = Reply("")
            try:
                if self.stopped:
                    raise StopRun(self.stopped)
                if model.id in self.without_format:
                    body = {key: value for key, value in body.items() if key != "response_format"}
                sent_at, reply = time.monotonic(), Reply("interrupted", lost=True)
                self.requests += 1
                reply = await self._send(body, faults)
            finally:
                self._account(reply, model, reserved)
            if reply.remedy is Remedy.SLOW_DOWN:
                self._throttle.narrow(sent_at, min(reply.wait or 0, _LONGEST_WAIT))
            elif reply.remedy is None:
                self._throttle.widen()
        return reply, "response_format" in body

    async def _send(self, body: dict[str, Any], faults: float) -> Reply:
        seconds = self._options.timeout
        try:
            answer = await http.exchange(
                self._session, self._endpoint, "chat/completions", body, seconds
            )
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            patience = self._options.retries if self._answered else min(1, self._options.retries)
            text = f"Cannot reach {self._endpoint.url} ({error}). Check the address and the server."
            return Reply(text, Remedy.STOP if faults + 1 > patience else Remedy.RETRY)
        except TimeoutError:
            advice = f"see {setting('timeout', 'SECONDS')}"
            return Reply(f"no whole reply within {seconds:g} s; {advice}", Remedy.RETRY, lost=True)
        except http.TooLarge as error:
            return Reply(str(error), Remedy.FAIL, lost=True)
        except (aiohttp.ClientError, OSError) as error:
            return Reply(f"the connection broke ({type(error).__name__})", Remedy.RETRY, lost=True)
        self._answered = True
        return interpret(*answer)

    def _account(self, reply: Reply, model: Model, reserved: float) -> None:
        usage = reply.usage
        self.lost += reply.lost
        if usage and self.spent is not None:
            self.spent = None if usage.cost_usd is None else self.spent + usage.cost_usd
        if not self._budget:
            return
        if usage is None:
            cost = reserved if reply.lost else 0.0
        elif usage.cost_usd is not None:
            cost = usage.cost_usd
        elif model.highest_price and usage.prompt_tokens and usage.completion_tokens:
            cost = model.highest_price.of(usage.prompt_tokens, usage.completion_tokens)
        else:
            cost = reserved
        self._budget.settle(reserved, cost)

    def _advice(self, reply: Reply, model: Model, body: dict[str, Any]) -> str | None:
        """What to tell the user, if this fault ends the run."""
        said, key = reply.text, self._endpoint.key_name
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
            case Remedy.STOP | Remedy.NO_PROVIDER if _was_denied(reply, body):
                return (
                    f"No provider of {model.id} promises not to store or train on this text "
                    f"({said}). That is usual for free models. Choose another model or, only if "
                    f"the text's owners agree, give {setting('allow_training', 'true')}."
                )
            case Remedy.STOP if said.startswith("HTTP 404"):
                return f"Check --base-url, and the model in `mt-eval list models --live` ({said})."
            case Remedy.STOP | Remedy.NO_PROVIDER:
                return f"{said.rstrip('.')}."
        if reply.wait and reply.wait > _LONGEST_WAIT:
            return f"The server says to wait {reply.wait / 60:.0f} minutes ({said}). Run it then."
        return None


def _was_denied(reply: Reply, body: dict[str, Any]) -> bool:
    no_endpoint = reply.remedy is Remedy.NO_PROVIDER or "no endpoints" in reply.text.lower()
    return no_endpoint and body.get("provider", {}).get("data_collection") == "deny"


def _now() -> float:
    return asyncio.get_running_loop().time()
