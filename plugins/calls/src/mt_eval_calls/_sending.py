"""Getting texts translated by a service, with those that it cannot take found and set apart."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial

from mt_eval_calls.caller import Bill, Caller
from mt_eval_calls.faults import Fault, Remedy

Texts = Sequence[str]
Outcome = dict[str, str] | Fault
"""Of one request: each text's translation, or why there is none."""

_OWN_TIMEOUT_FIRST = 2.0  # seconds, so that a `send` that keeps time can say more of why it failed
_HOPELESS = 5  # texts that fail alone, with no success before them


class Sender:
    def __init__(
        self,
        name: str,
        send: Callable[[Texts], Awaitable[Texts]],
        cost_of: Callable[[int], float | None],
        caller: Caller,
        timeout: float,
    ) -> None:
        self._name, self._send, self._cost_of = name, send, cost_of
        self._caller, self._seconds = caller, timeout + _OWN_TIMEOUT_FIRST
        self._failed_alone, self._has_worked = 0, False
        self.characters = 0
        self.wasted: Counter[str] = Counter()
        """How often each text was billed for a reply that was of no use."""

    async def outcomes(self, texts: Texts) -> AsyncIterator[tuple[Texts, Outcome]]:
        """The texts in parts, each as soon as it is settled."""
        outcome = await self._ask(texts)
        if not (isinstance(outcome, Fault) and outcome.remedy is Remedy.SPLIT and len(texts) > 1):
            yield texts, outcome
            return
        half = len(texts) // 2
        parts = [texts[half:], texts[:half]]
        if self._failed_alone >= _HOPELESS and not self._has_worked:  # one is tried for the rest
            yield texts[-1:], (alone := await self._ask(texts[-1:]))
            if isinstance(alone, Fault):
                yield texts[:-1], outcome
                return
            parts = [texts[:-1]]
        for part in parts:
            async for settled in self.outcomes(part):
                yield settled

    async def _ask(self, texts: Texts) -> Outcome:
        cost = self._cost_of(sum(map(len, texts)))
        try:
            outputs = await self._caller.call(
                partial(self._try, texts), math.inf if cost is None else cost
            )
        except Fault as fault:
            self._failed_alone += len(texts) == 1
            return fault
        self._has_worked = True
        return dict(zip(texts, outputs, strict=True))

    async def _try(self, texts: Texts, bill: Bill) -> Texts:
        try:
            async with asyncio.timeout(self._seconds):
                outputs = await self._send(texts)
        except OSError as error:  # a timeout is one too
            text = f"no reply came ({str(error) or type(error).__name__})"
            raise Fault(text, Remedy.RETRY, is_lost=True) from None
        self.characters += (characters := sum(map(len, texts)))
        bill.cost_usd = self._cost_of(characters)
        is_text = isinstance(outputs, list | tuple) and all(isinstance(o, str) for o in outputs)
        if is_text and len(outputs) == len(texts):
            return outputs
        self.wasted.update(texts)
        if is_text:
            raise Fault(f"{self._name} gave {len(outputs)} texts for {len(texts)}", Remedy.SPLIT)
        raise Fault(f"{self._name} gave something other than a list of texts", Remedy.FAIL)
