"""Translating many passages side by side, so that a stop loses none that is finished."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from mt_eval_harness._jobs.rebuilding.translator import Translator
from mt_eval_harness._jobs.running.signals import stopping_on_signals
from mt_eval_harness._jobs.running.workers import IN_PIPELINE
from mt_eval_harness._log.journal import Journal, Record
from mt_eval_harness._strings.passage import Passage
from mt_eval_harness.config import RunConfig
from mt_eval_harness.files import hash_value

_SENTENCE = 100  # characters, to judge how many sentences a paragraph has


class Outcome(NamedTuple):
    text: str
    error: str | None = None
    notes: Sequence[str] = ()


class Work:
    def __init__(
        self, passages: Sequence[Passage], config: RunConfig, journal: Journal | None
    ) -> None:
        self._passages, self._config, self._journal = passages, config, journal
        self.outcomes: list[Outcome | None] = [
            None if passage.text.strip() else Outcome(passage.text) for passage in passages
        ]
        self.is_interrupted = False
        self.cost = 0.0
        self.resumed = self._resume(journal) if journal else 0
        self.finished = len(passages) - self.outcomes.count(None)

    def _resume(self, journal: Journal) -> int:
        earlier = {record.id: record for record in journal.read_earlier()}
        taken = []
        for position, passage in enumerate(self._passages if earlier else ()):
            if record := earlier.get(_key(passage)):
                self.outcomes[position] = Outcome(record.predicted, None, record.metadata["notes"])
                taken.append(record)
        journal.append(earlier.values())
        if not journal.problem:
            journal.remove_earlier()
        return len(taken)

    def run(
        self, translator: Translator, begin: Callable[[], None], report: Callable[[], None]
    ) -> None:
        """Until all is done, the method stops, or a signal comes. `report` follows each batch."""

        def interrupt() -> None:
            self.is_interrupted = True
            loop.call_soon_threadsafe(main.cancel)

        with contextlib.closing(asyncio.new_event_loop()) as loop:
            main = loop.create_task(self._open_and_work(translator, begin, report))
            loop.set_exception_handler(
                lambda _, about: self.is_interrupted or loop.default_exception_handler(about)
            )
            with stopping_on_signals(loop, interrupt):
                while not main.done():
                    # Raised in a method's own task, these end the loop too.
                    with contextlib.suppress(KeyboardInterrupt, SystemExit, asyncio.CancelledError):
                        loop.run_until_complete(main)
            loop.run_until_complete(loop.shutdown_asyncgens())
        if main.cancelled() or isinstance(main.exception(), KeyboardInterrupt):
            self.is_interrupted = True
        else:
            main.result()

    async def _open_and_work(
        self, translator: Translator, begin: Callable[[], None], report: Callable[[], None]
    ) -> None:
        IN_PIPELINE.set(True)
        async with translator:
            IN_PIPELINE.set(False)
            begin()
            report()
            batches = self._batches()
            workers = [
                asyncio.create_task(self._work(translator, batches, report))
                for _ in range(self._config.concurrency)
            ]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.wait(workers, timeout=0.5)

    async def _work(
        self, translator: Translator, batches: Iterator[list[int]], report: Callable[[], None]
    ) -> None:
        for batch in batches:
            if translator.stopped or self.is_interrupted:
                return
            IN_PIPELINE.set(True)
            results = await translator.translate_passages([self._passages[n] for n in batch])
            IN_PIPELINE.set(False)
            self._keep(batch, results, bool(translator.stopped))
            report()
            await asyncio.sleep(0)  # lets a cancellation in, if the method never waits

    def _batches(self) -> Iterator[list[int]]:
        batch: list[int] = []
        sentences = 0
        for position, passage in enumerate(self._passages):
            if self.outcomes[position] is None:
                batch.append(position)
                sentences += 1 if passage.kind == "string" else 1 + len(passage.text) // _SENTENCE
            if sentences >= self._config.batch_size:
                yield batch
                batch, sentences = [], 0
        yield from filter(None, [batch])

    def _keep(self, batch: list[int], results: list[dict[str, Any]], is_stopped: bool) -> None:
        records = []
        for position, result in zip(batch, results, strict=True):
            self.cost += result["usage"].get("cost_usd", 0)
            if is_stopped and result["error"]:  # not reached, more than failed
                continue
            text, own = result["predicted"], result["metadata"].get("placeholders")
            notes = own.get("notes", []) if isinstance(own, dict) else []
            self.outcomes[position] = Outcome(text, result["error"], notes)
            self.finished += 1
            if text.strip():
                key = _key(self._passages[position])
                about = {"notes": notes}
                records.append(
                    Record(id=key, predicted=text, latency_s=None, usage=None, metadata=about)
                )
        if self._journal:
            self._journal.append(records)


def _key(passage: Passage) -> str:
    return hash_value(attrs.astuple(attrs.evolve(passage, place="")))[:32]
