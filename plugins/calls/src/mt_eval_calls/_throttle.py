"""Keeping to a server's rate limit."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator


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
