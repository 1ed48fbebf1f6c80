"""Which cached replies may stand for the model that answers now."""

import asyncio
from collections.abc import Sequence
from typing import Any

from mt_eval_calls.probe import Probe
from mt_eval_llm_openrouter.batch import Batch
from mt_eval_llm_openrouter.catalogue import Model
from mt_eval_llm_openrouter.jobs import Job


class Reuse:
    """For one model. `uncached` asks it, and stores nothing."""

    def __init__(self, model: Model, uncached: Batch) -> None:
        self._model, self._uncached = model, uncached
        self._probe = Probe("seen" if model.is_seen else None)
        self._answering: str | None = None
        self._turn = asyncio.Lock()

    @property
    def stamp(self) -> str:
        return self._probe.stamp

    async def check(self, jobs: Sequence[Job]) -> None:
        """Those whose cached reply cannot be trusted forget it."""
        for job in jobs:
            if (name := self._other_model(job)) and name != await self._who_answers(job):
                job.forget()
        if not self._model.is_self_hosted:
            return
        by_key = {job.key: job for job in jobs}

        async def texts(keys: Sequence[str]) -> list[str | None]:
            answers = await self._ask([by_key[key] for key in keys])
            return [answer["text"] if answer else None for answer in answers]

        cached = {job.key: job.answer for job in jobs if job.answer}
        for key in await self._probe.doubted(cached, texts):
            by_key[key].forget()

    def _other_model(self, job: Job) -> str | None:
        if not job.answer or (job.answer.get("stamp") == self.stamp and not self._model.is_seen):
            return None  # this very run has asked it
        return None if self._model.answers_as(job.answer["model"]) else str(job.answer["model"])

    async def _who_answers(self, job: Job) -> str:
        async with self._turn:
            if self._answering is None:
                (answer,) = await self._ask([job])
                self._answering = (answer and answer["model"]) or ""
        return self._answering

    async def _ask(self, jobs: Sequence[Job]) -> list[dict[str, Any] | None]:
        copies = [Job(job.key, job.segment) for job in jobs]
        await self._uncached.translate(copies)
        return [job.answer for job in copies]
