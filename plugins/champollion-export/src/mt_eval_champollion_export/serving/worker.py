"""The pipeline on a thread and loop of its own, so that a busy method never holds up HTTP."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from mt_eval_harness.documents import Passage
from mt_eval_harness.rebuilding import BaseTranslator
from mt_eval_harness.terminal import warn


class Worker:
    """A method that has stopped for good is built again for the next call."""

    def __init__(self, build: Callable[[], BaseTranslator]) -> None:
        self._build = build
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._opening = asyncio.Lock()
        self._orders: asyncio.Queue[asyncio.Future[BaseTranslator] | None] = asyncio.Queue()
        self._calls: set[asyncio.Future[Any]] = set()
        self._translator: BaseTranslator | None = None

    def start(self) -> BaseTranslator:
        """Wait for the pipeline to be built, started and checked."""
        self._thread.start()
        return asyncio.run_coroutine_threadsafe(self._ready(), self._loop).result()

    def translate(self, sources: Sequence[Passage]) -> Future[list[dict[str, Any]]]:
        return asyncio.run_coroutine_threadsafe(self._translate(sources), self._loop)

    def close(self, seconds: float) -> bool:
        """Cancel the work and close the pipeline. False if that takes longer."""
        self._loop.call_soon_threadsafe(self._orders.put_nowait, None)
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            # Building happens while the loop stands still: a user's file may run a loop of its own.
            while order := runner.run(self._orders.get()):
                try:
                    order.set_result(self._build())
                except Exception as error:
                    order.set_exception(error)
            runner.run(self._end())

    async def _end(self) -> None:
        for call in self._calls:
            call.cancel()
        await self._drop()

    async def _drop(self) -> None:
        await asyncio.gather(*self._calls, return_exceptions=True)
        translator, self._translator = self._translator, None
        if translator:
            await translator.__aexit__()

    async def _ready(self) -> BaseTranslator:
        async with self._opening:
            if self._translator and self._translator.stopped:
                warn("The method stopped, and is being started again.")
                await self._drop()
            if self._translator is None:
                order: asyncio.Future[BaseTranslator] = self._loop.create_future()
                self._orders.put_nowait(order)
                self._translator = await (await order).__aenter__()
            return self._translator

    async def _translate(self, sources: Sequence[Passage]) -> list[dict[str, Any]]:
        translator = await self._ready()
        if translator.stopped:
            raise RuntimeError(translator.stopped)
        call = asyncio.ensure_future(translator.translate_passages(sources))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return await call
