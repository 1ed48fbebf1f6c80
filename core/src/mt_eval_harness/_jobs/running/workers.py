"""Opening a pipeline, handing it batches side by side, and closing it; or giving up on each."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from contextvars import ContextVar
from typing import Any

from mt_eval_harness._engine.pipeline import Pipeline
from mt_eval_harness._engine.tally import TALLY, Tally
from mt_eval_harness._jobs.running.progress import Batch, Progress
from mt_eval_harness._jobs.running.rounds import Fold, Rounds
from mt_eval_harness.errors import InputError, StopRun

_INTERRUPTED = "The run was interrupted."
_SECONDS_TO_CLOSE, _SECONDS_TO_CANCEL = 1.5, 0.5

Begin = Callable[[], Awaitable[None]]
IN_PIPELINE = ContextVar("in_pipeline", default=False)
"""True in the tasks that run components' code, where a KeyboardInterrupt is safe to raise."""


class Workers:
    def __init__(
        self, pipeline: Pipeline, progress: Progress, rounds: Rounds, concurrency: int
    ) -> None:
        self._pipeline, self._progress, self._concurrency = pipeline, progress, concurrency
        self._rounds = rounds
        self._interrupted = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._has_begun = False

    def interrupt(self) -> None:
        """From any thread."""
        self._pipeline.stop(_INTERRUPTED)
        if self._task and not self._task.done():
            self._task.get_loop().call_soon_threadsafe(self._interrupted.set)

    async def translate(self, begin: Begin, report: Callable[[int], None]) -> None:
        """`begin` is called once the pipeline is open. A stop before that raises StopRun."""
        if not self._pipeline.stopped:
            self._task = asyncio.create_task(self._each_round(begin, report))
            await self._wait(self._task, _SECONDS_TO_CLOSE)
        if not self._has_begun:
            raise StopRun(self._pipeline.stopped or _INTERRUPTED)

    async def _each_round(self, begin: Begin, report: Callable[[int], None]) -> None:
        IN_PIPELINE.set(True)
        rounds, pipeline = self._rounds, self._pipeline

        async def begin_round() -> None:
            rounds.check_learners()
            if not self._has_begun:
                await begin()
            self._has_begun = True

        with self._ending_on_ctrl_c():
            first, *later = rounds.folds
            await self._open_work_close(first, begin_round, report)
            for fold in later:
                if pipeline.stopped or not self._progress.batches(fold):
                    continue
                try:
                    rounds.turn_to(fold)
                    pipeline.build_again()
                    await self._open_work_close(fold, begin_round, report)
                except (InputError, StopRun) as error:  # what is translated must not be lost
                    pipeline.stop(f"A later fold could not start: {error}")

    async def _open_work_close(
        self, fold: Fold, begin: Begin, report: Callable[[int], None]
    ) -> None:
        async with self._pipeline.opened():
            if self._pipeline.stopped:
                return
            await begin()
            report(len(self._progress.results))
            batches = self._progress.batches(fold)
            queue, count = iter(batches), min(self._concurrency, len(batches))
            workers = asyncio.gather(*(self._work(queue, report) for _ in range(count)))
            await self._wait(workers, patience=0)
        await self._pipeline.ask_for_details()

    async def _work(self, batches: Iterator[Batch], report: Callable[[int], None]) -> None:
        with self._ending_on_ctrl_c():
            for batch in batches:
                if self._pipeline.stopped:
                    return
                TALLY.set(tally := Tally({str(entry["id"]) for entry in batch}))
                results = await self._pipeline.translate(batch)
                if self._pipeline.has_changed():
                    return
                self._progress.add(results, tally)
                report(len(self._progress.results))
                await asyncio.sleep(0)  # lets a cancellation in, if the method never waits

    @contextlib.contextmanager
    def _ending_on_ctrl_c(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, asyncio.CancelledError):
            self.interrupt()

    async def _wait(self, work: "asyncio.Future[Any]", patience: float) -> None:
        """Until the work is done, or for so many seconds after an interruption.

        It is then cancelled, and left behind if it takes no notice.
        """
        interrupted = asyncio.create_task(self._interrupted.wait())
        try:
            await asyncio.wait([work, interrupted], return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait([work], timeout=patience)
        finally:
            interrupted.cancel()
            work.cancel()
        await asyncio.wait([work], timeout=_SECONDS_TO_CANCEL)
        if work.done() and not work.cancelled():
            with contextlib.suppress(asyncio.CancelledError):  # as `gather` reports being cancelled
                work.result()
