"""Seeing one batch through, until each entry has its own translation or an error."""

import asyncio
import json
import math
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

from mt_eval_calls.cache import Cache
from mt_eval_llm_openrouter import answers, gaps
from mt_eval_llm_openrouter.client import Client
from mt_eval_llm_openrouter.jobs import Job, fitted, halves
from mt_eval_llm_openrouter.options import setting
from mt_eval_llm_openrouter.reasoning import CutOff
from mt_eval_llm_openrouter.replies import Remedy, Reply, Usage
from mt_eval_llm_openrouter.request import Requests

_LEAST_ROOM = 1 / 8  # of the reply's limit, where a server asks for a lower one


class Batch:
    def __init__(
        self, client: Client, requests: Requests, retries: int, cache: Cache | None, stamp: str = ""
    ) -> None:
        self._stamp = stamp
        self._client, self._requests, self._cache = client, requests, cache
        self._retries, self._window = retries, client.window(requests.model)

    async def translate(self, jobs: Sequence[Job]) -> None:
        await self._ask_all([jobs], tries=0)

    async def _ask_all(self, groups: Sequence[Sequence[Job]], tries: int) -> None:
        async with asyncio.TaskGroup() as tasks:
            for group in groups:
                for jobs in fitted(group, self._requests, self._window):
                    tasks.create_task(self._ask(jobs, tries))

    async def _ask(self, jobs: Sequence[Job], tries: int, room: float = 1) -> None:
        """`tries` counts the replies that left these entries out. A split makes progress anyway."""
        segments, context = [job.segment for job in jobs], self._window.tokens
        body = self._window.limited(
            self._requests.body(segments, self._window, max(room, 1)), segments
        )
        body["max_tokens"] = math.ceil(body["max_tokens"] * min(room, 1))
        if material := self._requests.prompt.material(segments[0]):
            for job in jobs:
                job.material_left_out = material.left_out(self._window.for_material)
        reply = await self._client.complete(self._requests.model, body, partial(_charge, jobs))
        if reply.context and reply.context < (context or math.inf):
            return await self._ask_all([jobs], tries)  # now that the context is known
        if reply.remedy is Remedy.SHORTEN and self._window.shorten_material(body):
            return await self._ask_all([jobs], tries)
        try:
            found = {} if reply.remedy else self._parse(reply.text, jobs)
        except CutOff:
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
            return await self._ask_all(halves(jobs) if split else [jobs], tries + 1)
        advice = "" if self._requests.prompt.plain else f" Try {setting('format', 'plain')}."
        for job in jobs:
            job.error = f"the model left this entry out.{advice} It wrote: {reply.text[:120]!r}"
        return None

    async def _mend(self, jobs: Sequence[Job], reply: Reply, tries: int, room: float) -> None:
        remedy = reply.remedy
        is_too_long = remedy in (Remedy.SHORTEN, Remedy.FEWER_TOKENS)
        if len(jobs) > 1 and (is_too_long or remedy in (Remedy.SPLIT, Remedy.MORE_TOKENS)):
            await self._ask_all(halves(jobs), tries)
        elif remedy is Remedy.MORE_TOKENS and room == 1 and not self._requests.has_fixed_limit:
            await self._ask(jobs, tries, 4)
        elif (
            is_too_long and (remedy is Remedy.SHORTEN or reply.context) and jobs[0].drop_examples()
        ):
            await self._ask_all([jobs], tries)
        elif remedy is Remedy.FEWER_TOKENS and _LEAST_ROOM < room <= 1:
            await self._ask(jobs, tries, room / 2)
        else:
            if is_too_long and self._is_mostly_prompt(jobs[0]):
                self._client.caller.stop(
                    f"Even one entry is too long with its prompt. {reply.text}"
                )
            advice = f"; see {setting('max_tokens', 'N')}" if "cut off" in reply.text else ""
            for job in jobs:
                job.error = reply.text + advice
                job.usage |= {"cost_usd": None} if reply.lost else {}

    def _is_mostly_prompt(self, job: Job) -> bool:
        """Whether what all entries are sent with is the cause, so that the others will fail too."""
        common = self._requests.prompt.messages([{"source": ""}])[0]["content"]
        own = json.dumps(job.segment, ensure_ascii=False)
        return bool(self._window.tokens) and len(common) > 2 * len(own)

    def _keep(self, texts: dict[Job, str], reply: Reply) -> None:
        origin = {"model": reply.model, "provider": reply.provider, "adapted": reply.changes}
        origin["stamp"] = self._stamp
        fresh = {
            job.key: {"text": text, "usage": job.usage, "examples_left_out": job.examples_left_out}
            | ({"material_left_out": job.material_left_out} if job.material_left_out else {})
            | origin
            for job, text in texts.items()
        }
        stale = {job.key for job in texts if job.is_stale}
        stored = self._cache.put(fresh, stale=stale) if self._cache else fresh
        for job in texts:
            job.answer = stored[job.key]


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
