"""Seeing one batch through, until each entry has its own translation or an error."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import attrs

from mt_eval_llm_openrouter import answers, gaps
from mt_eval_llm_openrouter.cache import Cache
from mt_eval_llm_openrouter.client import Client
from mt_eval_llm_openrouter.options import setting
from mt_eval_llm_openrouter.prompt import Segment
from mt_eval_llm_openrouter.replies import Remedy, Reply, Usage
from mt_eval_llm_openrouter.request import Requests


@attrs.define(eq=False)
class Job:
    """One distinct segment."""

    key: str
    segment: Segment
    usage: dict[str, Any] = attrs.Factory(lambda: {"cost_usd": 0.0})
    answer: dict[str, Any] | None = None
    """What the cache holds: `text`, `usage`, `model` and `provider`."""
    error: str | None = None
    doubted: str | None = None
    """Its text in a first reply that may have been misnumbered; empty after that."""


class Batch:
    def __init__(self, client: Client, requests: Requests, cache: Cache, retries: int) -> None:
        self._client, self._requests, self._cache = client, requests, cache
        self._retries = retries

    async def translate(self, jobs: Sequence[Job]) -> None:
        groups = [[job] for job in jobs] if self._requests.prompt.plain else [jobs]
        await self._ask_all(groups, tries=0)

    async def _ask_all(self, groups: Sequence[Sequence[Job]], tries: int) -> None:
        async with asyncio.TaskGroup() as tasks:
            for jobs in filter(None, groups):
                tasks.create_task(self._ask(jobs, tries))

    async def _ask(self, jobs: Sequence[Job], tries: int, room: float = 1) -> None:
        """`tries` counts the replies that left these entries out. A split makes progress anyway."""
        body = self._requests.body([job.segment for job in jobs], room)
        reply = await self._client.complete(self._requests.model, body, partial(_charge, jobs))
        try:
            found = {} if reply.remedy else self._parse(reply.text, jobs)
        except answers.CutOff:
            reply = Reply("the reply was cut off before its answer ended", Remedy.MORE_TOKENS)
        if reply.remedy:
            return await self._mend(jobs, reply, tries, room)
        missing = [job for position, job in enumerate(jobs) if position not in found]
        # Doubted entries are asked again in reverse order, where a shift gives them other texts.
        twice = {n for n, text in found.items() if text == jobs[n].doubted}
        doubted = gaps.suspects(len(jobs), found) - twice
        self._keep({jobs[n]: text for n, text in found.items() if n not in doubted}, reply)
        await self._again(missing, reply, tries, split=not found)
        later = {n: job.answer["text"] for n, job in enumerate(jobs) if job.answer}
        wrong = doubted & gaps.misplaced([job.segment["source"] for job in jobs], found, later)
        self._keep({jobs[n]: found[n] for n in doubted - wrong}, reply)
        for n, job in enumerate(jobs):
            job.doubted = found[n] if n in wrong and job.doubted is None else ""
        return await self._again([jobs[n] for n in sorted(wrong)][::-1], reply, tries, split=False)

    def _parse(self, content: str, jobs: Sequence[Job]) -> dict[int, str]:
        if self._requests.prompt.plain:
            return answers.from_plain(content, jobs[0].segment["source"])
        return answers.from_json(content, len(jobs))

    async def _again(self, jobs: Sequence[Job], reply: Reply, tries: int, split: bool) -> None:
        if tries < self._retries or (split and len(jobs) > 1):
            return await self._ask_all(_halves(jobs) if split else [jobs], tries + 1)
        advice = "" if self._requests.prompt.plain else f" Try {setting('format', 'plain')}."
        for job in jobs:
            job.error = f"the model left this entry out.{advice} It wrote: {reply.text[:120]!r}"
        return None

    async def _mend(self, jobs: Sequence[Job], reply: Reply, tries: int, room: float) -> None:
        scale = {Remedy.MORE_TOKENS: 4, Remedy.FEWER_TOKENS: 0.25}.get(reply.remedy or Remedy.FAIL)
        if len(jobs) > 1 and (scale or reply.remedy is Remedy.SPLIT):
            await self._ask_all(_halves(jobs), tries)
        elif scale and room == 1 and not self._requests.has_fixed_limit:
            await self._ask(jobs, tries, scale)
        else:
            advice = f"; see {setting('max_tokens', 'N')}" if "cut off" in reply.text else ""
            for job in jobs:
                job.error = reply.text + advice
                job.usage |= {"cost_usd": None} if reply.lost else {}

    def _keep(self, texts: dict[Job, str], reply: Reply) -> None:
        origin = {"model": reply.model, "provider": reply.provider}
        fresh = {job: {"text": text, "usage": job.usage} | origin for job, text in texts.items()}
        self._cache.put((job.key, answer) for job, answer in fresh.items())
        for job, answer in fresh.items():
            # Where a twin got there first, take its text, so that a rerun gives this same log.
            job.answer = self._cache.get(job.key) or answer


def _halves(jobs: Sequence[Job]) -> list[Sequence[Job]]:
    return [jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]]


def _charge(jobs: Sequence[Job], usage: Usage) -> None:
    """Share a bill among the entries by their length, so that the shares add up to it."""
    ends = list(accumulate((len(job.segment["source"]) + 1 for job in jobs), initial=0))
    for job, (start, end) in zip(jobs, pairwise(ends), strict=True):
        for name in ("prompt_tokens", "completion_tokens"):
            if (tokens := getattr(usage, name)) is not None:
                share = tokens * end // ends[-1] - tokens * start // ends[-1]
                job.usage[name] = job.usage.get(name, 0) + share
        if usage.cost_usd is None or job.usage["cost_usd"] is None:
            job.usage["cost_usd"] = None
        else:
            job.usage["cost_usd"] += usage.cost_usd * (end - start) / ends[-1]
