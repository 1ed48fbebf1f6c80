"""Getting one request answered, through whatever faults can be waited out."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

import attrs

from mt_eval_calls._budget import Budget
from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.options import CallOptions
from mt_eval_harness.context import Context
from mt_eval_harness.errors import StopRun
from mt_eval_harness.terminal import echo

__all__ = ["Bill", "Caller"]

T = TypeVar("T")

_LONGEST_WAIT = 600  # seconds; rather than wait longer, stop and say so
_NOTICED_WAIT = 2
_GRACE = 2.0  # seconds for the requests in flight at a fatal error, which may be paid for
_PASSING = (Remedy.RETRY, Remedy.SLOW_DOWN, Remedy.RECONNECT)


@attrs.define
class Bill:
    """What one try cost. None is unknown, and the cap then counts `at_most`, or the worst case."""

    cost_usd: float | None = 0.0
    at_most: float | None = None


class Throttle:
    """Bounds the requests in flight. The bound halves when the server objects, and creeps back."""

    def __init__(self, most: int) -> None:
        self._most = most
        self.limit = float(most)
        self._active = 0
        self._changed = asyncio.Event()
        self._narrowed_at = 0.0
        self._paused_until = 0.0

    @contextlib.asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        while True:
            pause = self._paused_until - time.monotonic()
            if pause <= 0 and self._active < int(self.limit):
                break
            self._changed.clear()
            await (asyncio.sleep(pause) if pause > 0 else self._changed.wait())
        self._active += 1
        try:
            yield
        finally:
            self._active -= 1
            self._changed.set()

    def narrow(self, sent_at: float, pause: float) -> None:
        """Requests that were already in flight at the last objection do not count again."""
        now = time.monotonic()
        if sent_at >= self._narrowed_at:
            self.limit, self._narrowed_at = max(1.0, self.limit / 2), now
        self._paused_until = max(self._paused_until, now + pause)

    def widen(self) -> None:
        self.limit = min(self._most, self.limit + 0.5 / self.limit)


class Caller:
    """One for a run. `name` is the method's, and `concurrency` the most requests at once."""

    stopped: str | None
    """Why no more requests are made."""

    def __init__(self, name: str, options: CallOptions, context: Context, concurrency: int) -> None:
        self._name, self._options, self._context = name, options, context
        self._budget: Budget | None = None
        if options.max_cost is not None:
            if __name__ not in context.shared:
                context.shared[__name__] = Budget()
            self._budget = context.shared[__name__]
        self._throttle = Throttle(concurrency)
        self._random = random.Random()
        self._running: set[asyncio.Timeout] = set()
        self._ends = None if options.deadline is None else _now() + options.deadline
        self._was_reached = False
        self._answers = self._given_up = self._requests = self._lost = 0
        self._spent: float | None = 0.0
        self._told_until = 0.0
        self.stopped = None

    def stop(self, reason: str) -> None:
        if self.stopped is None:
            self.stopped = reason
            for timeout in self._running:
                if not timeout.expired():
                    timeout.reschedule(_now() + _GRACE)

    async def call(self, send: Callable[[Bill], Awaitable[T]], worst_cost: float) -> T:
        """What `send` returns. It makes one try, in bounded time, and fills in that try's bill.

        `worst_cost` is in US dollars, and infinite where it is unknown.
        A Fault that retries cannot mend is raised again. Its remedy is STOP if the run is over.
        """
        try:
            if self.stopped:
                raise StopRun(self.stopped)
            async with asyncio.timeout_at(self._ends) as timeout:
                self._running.add(timeout)
                try:
                    return await self._with_retries(send, worst_cost)
                finally:
                    self._running.discard(timeout)
        except TimeoutError:
            if not timeout.expired():
                raise
            self.stop(f"The run's deadline of {self._options.deadline} s has passed.")
        except StopRun as stop:
            self.stop(str(stop))
        raise Fault(f"not translated: {self.stopped}", Remedy.STOP)

    def details(self) -> dict[str, Any]:
        """For the method's `run_details`. It warns if the cost may be higher."""
        if self._lost:
            self._context.warn(
                "cost-unsure",
                f"{self._lost} of the requests ended with no account of their cost. Any charge "
                "for them is missing from the totals.",
            )
        return {
            "requests": self._requests,
            "spent_usd": None if self._lost and not self._spent else self._spent,
            "unaccounted_requests": self._lost,
        }

    async def _with_retries(self, send: Callable[[Bill], Awaitable[T]], worst_cost: float) -> T:
        faults, answers = 0.0, self._answers
        while True:
            try:
                return await self._once(send, worst_cost)
            except Fault as fault:
                # A rate limit is no fault of this request, so it uses up half a try.
                faults += 0.5 if fault.remedy is Remedy.SLOW_DOWN else 1
                self._stop_if_fatal(fault, faults)
                if fault.remedy not in _PASSING:
                    raise
                if faults > self._options.retries:
                    if answers == self._answers:  # nothing else got through meanwhile
                        self._give_up(fault)
                    raise
                await self._wait(fault, faults)

    def _stop_if_fatal(self, fault: Fault, faults: float) -> None:
        patience = self._options.retries if self._was_reached else min(1, self._options.retries)
        if fault.remedy is Remedy.STOP or (fault.remedy is Remedy.RECONNECT and faults > patience):
            raise StopRun(str(fault))
        if fault.wait and fault.wait > _LONGEST_WAIT:
            minutes = f"{fault.wait / 60:.0f} minutes"
            raise StopRun(f"The server says to wait {minutes} ({fault}). Run it then.")

    def _give_up(self, fault: Fault) -> None:
        self._given_up += 1
        if self._given_up == self._options.stop_after:
            self.stop(
                f"{self._given_up} requests in a row failed every try ({fault}). Run the same "
                "command when the server works again. If only some entries cause this, add "
                f"--set {self._name}.stop_after=0."
            )

    async def _wait(self, fault: Fault, faults: float) -> None:
        backoff = min(30.0, self._options.backoff * 2 ** (faults - 1))
        if (wait := fault.wait or 0) >= _NOTICED_WAIT and _now() + wait / 2 > self._told_until:
            self._told_until = _now() + wait
            why = "limits the rate" if fault.remedy is Remedy.SLOW_DOWN else "is busy"
            echo(f"{self._name}: the server {why}. Waiting {wait:.0f} s to try again.", err=True)
        await asyncio.sleep(wait + backoff * self._random.uniform(0.5, 1.5))

    async def _once(self, send: Callable[[Bill], Awaitable[T]], worst_cost: float) -> T:
        async with self._throttle.slot():
            reservation = self._budget and await self._budget.reserve(
                self._options.max_cost or 0, worst_cost, self._options.timeout + 2 * _GRACE
            )
            bill, is_lost, sent_at = Bill(), False, time.monotonic()
            try:
                if self.stopped:
                    raise StopRun(self.stopped)
                self._requests += 1
                is_lost = True  # unless it comes back
                answer = await send(bill)
                is_lost = False
                self._note(None, sent_at)
                return answer
            except Fault as fault:
                is_lost = fault.is_lost
                self._note(fault, sent_at)
                raise
            finally:
                cost = self._account(bill, is_lost, worst_cost)
                if self._budget and reservation:
                    self._budget.settle(reservation, cost)

    def _note(self, fault: Fault | None, sent_at: float) -> None:
        self._was_reached |= fault is None or fault.remedy is not Remedy.RECONNECT
        if fault is None or fault.remedy not in _PASSING:
            self._answers, self._given_up = self._answers + 1, 0
        if fault is None:
            self._throttle.widen()
        elif fault.remedy is Remedy.SLOW_DOWN:
            self._throttle.narrow(sent_at, min(fault.wait or 0, _LONGEST_WAIT))

    def _account(self, bill: Bill, is_lost: bool, worst_cost: float) -> float:
        """Gives what the cap must count."""
        self._lost += is_lost and worst_cost > 0
        if bill.cost_usd is None:
            self._spent = None
            return worst_cost if bill.at_most is None else bill.at_most
        if self._spent is not None:
            self._spent += bill.cost_usd
        return worst_cost if is_lost else bill.cost_usd


def _now() -> float:
    return asyncio.get_running_loop().time()
