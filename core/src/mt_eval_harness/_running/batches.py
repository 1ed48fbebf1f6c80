"""Working on batches side by side, for a run and for a translation."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
_SECONDS_TO_CANCEL = 0.5


async def side_by_side(
    batches: Iterable[T],
    work: Callable[[T], Awaitable[None]],
    concurrency: int,
    is_stopped: Callable[[], object],
) -> None:
    """If this is cancelled, so is the work in hand. Any that takes no notice is left behind."""
    queue = iter(batches)

    async def worker() -> None:
        for batch in queue:
            if is_stopped():
                return
            await work(batch)
            await asyncio.sleep(0)  # lets a cancellation in, if the method never waits

    workers = [asyncio.create_task(worker()) for _ in range(concurrency)]
    try:
        done, _ = await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
        for task in done:
            task.result()
    finally:
        for task in workers:
            task.cancel()
        await asyncio.wait(workers, timeout=_SECONDS_TO_CANCEL)
