"""Translating many passages side by side, so that a stop loses none that is finished."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from mt_eval_harness._log.journal import Journal, Record
from mt_eval_harness._pipeline.guard import INTERRUPTED
from mt_eval_harness._running.batches import side_by_side
from mt_eval_harness._translate.memory.drafts import Draft
from mt_eval_harness._translate.rebuild.base import BaseTranslator
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness.config import RunConfig
from mt_eval_harness.files import hash_value
from mt_eval_harness.stopping import run_until_done

_SENTENCE = 100  # characters, to judge how many sentences a paragraph has


class Translation(NamedTuple):
    text: str
    error: str | None = None
    notes: Sequence[str] = ()
    drafts: Sequence[Draft] = ()
    partly: str = ""
    """For one that failed: what can be written of it all the same."""


class Translations:
    def __init__(
        self, passages: Sequence[Passage], config: RunConfig, journal: Journal | None
    ) -> None:
        self._passages, self._config, self._journal = passages, config, journal
        self.outcomes: list[Translation | None] = [
            None if passage.text.strip() else Translation(passage.text) for passage in passages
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
                drafts = [Draft(**own) for own in record.metadata.get("drafts", ())]
                self.outcomes[position] = Translation(
                    record.predicted, None, record.metadata["notes"], drafts
                )
                taken.append(record)
        journal.append(earlier.values())
        if not journal.problem:
            journal.remove_earlier()
        return len(taken)

    def run(self, translator: BaseTranslator, report: Callable[[], None]) -> None:
        """Until all is done, the method stops, or a signal comes.

        `report` is called once the translator is open, and after each batch.
        """
        tasks: list[asyncio.Task[Any] | None] = []

        async def work(batch: list[int]) -> None:
            results = await translator.draft([self._passages[n] for n in batch])
            self._keep(batch, results, bool(translator.stopped))
            report()

        async def translate() -> None:
            tasks.append(asyncio.current_task())
            async with translator:
                report()
                await side_by_side(
                    self._batches(),
                    work,
                    self._config.concurrency,
                    lambda: translator.stopped or self.is_interrupted,
                )

        def interrupt() -> None:
            self.is_interrupted = True
            for task in filter(None, tasks):
                task.get_loop().call_soon_threadsafe(task.cancel)

        with contextlib.suppress(asyncio.CancelledError):
            run_until_done(translate(), interrupt)
        self.is_interrupted |= translator.stopped == INTERRUPTED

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

    def _keep(
        self, batch: list[int], results: list[tuple[dict[str, Any], list[Draft]]], is_stopped: bool
    ) -> None:
        records = []
        for position, (result, drafts) in zip(batch, results, strict=True):
            self.cost += result["usage"].get("cost_usd", 0)
            if is_stopped and result["error"]:  # not reached, more than failed
                continue
            text, own = result["predicted"], result["metadata"].get("placeholders")
            notes = own.get("notes", []) if isinstance(own, dict) else []
            partly = result["metadata"].get("memory", {}).get("partly", "") if not text else ""
            self.outcomes[position] = Translation(text, result["error"], notes, drafts, partly)
            self.finished += 1
            if text.strip():
                key = _key(self._passages[position])
                about = {"notes": notes, "drafts": list(map(attrs.asdict, drafts))}
                records.append(
                    Record(id=key, predicted=text, latency_s=None, usage=None, metadata=about)
                )
        if self._journal:
            self._journal.append(records)


def _key(passage: Passage) -> str:
    return hash_value(attrs.astuple(attrs.evolve(passage, place="")))[:32]
