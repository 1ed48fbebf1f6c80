"""What holds requests back: the server's rate limit, and the user's budget."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from mt_eval_harness.errors import StopRun
from mt_eval_harness.terminal import money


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
        while (pause := self._paused_until - time.monotonic()) > 0 or self._active >= int(
            self.limit
        ):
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


class Budget:
    """A cap on spending. Each request reserves its worst case until its real cost is known."""

    def __init__(self, cap: float) -> None:
        self._cap = cap
        self._spent = 0.0
        self._reserved: list[float] = []
        self._changed = asyncio.Event()
        self._markup = 1.0

    async def reserve(self, worst: float) -> float:
        """Wait for room. Raises StopRun if there is none with nothing else in flight."""
        while self._spent + (sum(self._reserved) + worst) * self._markup > self._cap:
            if not self._reserved:
                raise StopRun(
                    f"Stopped at --max-cost {self._cap:g}: {money(self._spent)} is spent, and the "
                    f"next request could cost {money(worst * self._markup)}. Raise the cap and run "
                    "the same command, which pays only for the rest."
                )
            self._changed.clear()
            await self._changed.wait()
        self._reserved.append(worst)
        return worst

    def settle(self, reserved: float, cost: float) -> None:
        self._reserved.remove(reserved)
        self._spent += cost
        if cost > reserved > 0:  # this provider charges more than the catalogue says
            self._markup = max(self._markup, cost / reserved)
        self._changed.set()
