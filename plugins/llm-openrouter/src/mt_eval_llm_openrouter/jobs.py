"""The entries still to be translated, and the requests that they fit into."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from mt_eval_llm_openrouter import answers
from mt_eval_llm_openrouter.prompt import Segment
from mt_eval_llm_openrouter.reasoning import CutOff
from mt_eval_llm_openrouter.request import Requests
from mt_eval_llm_openrouter.window import Window

if TYPE_CHECKING:
    from mt_eval_calls.cache import Cache


@attrs.define(eq=False)
class Job:
    """One distinct segment."""

    key: str
    segment: Segment
    usage: dict[str, Any] = attrs.Factory(lambda: {"cost_usd": 0.0})
    answer: dict[str, Any] | None = None
    """What the cache holds: `text`, `usage`, `model`, `provider`, and how the request differed."""
    error: str | None = None
    doubted: str | None = None
    """Its text in a first reply that may have been misnumbered; empty after that."""
    examples_left_out: int = 0
    is_stale: bool = False
    """Whether the cache holds a reply for it that this model may not have written."""

    def forget(self) -> None:
        self.answer, self.is_stale = None, True

    def drop_examples(self) -> bool:
        """Leave out the last third, if there are some to spare."""
        examples = self.segment.get("examples", [])
        if len(examples) < 2:
            return False
        kept = examples[: len(examples) * 2 // 3]
        self.examples_left_out += len(examples) - len(kept)
        self.segment = self.segment | {"examples": kept}
        return True


def look_up(segment: Segment, requests: Requests, cache: "Cache", tidy: bool) -> Job:
    """With `tidy`, the cache is brought up to date with what an earlier release stored."""
    job = Job(requests.key(segment), segment)
    answer = cache.get(job.key)
    if not answer:
        answer = next(filter(None, map(cache.get, requests.earlier_keys(segment))), None)
        if answer and tidy:
            cache.put({job.key: answer})
    try:
        if answer and requests.prompt.plain and "adapted" not in answer:
            answer["text"] = answers.after_reasoning(answer["text"], segment["source"])
        job.answer = answer if answer and answer["text"].strip() else None
    except CutOff:
        pass
    if job.answer and "reasoning" in requests.changes.keys() - job.answer.get("adapted", {}).keys():
        job.answer = None  # it was sent under a name that this server ignores
    if answer and tidy and not job.answer:
        cache.remove(job.key)
    return job


def fitted(jobs: Sequence[Job], requests: Requests, window: Window) -> Iterator[Sequence[Job]]:
    """Groups that fit the context, as far as they can be made to."""

    def fits() -> bool:
        segments = [job.segment for job in jobs]
        return not window.tokens or window.fits(requests.body(segments), segments)

    if len(jobs) > 1 and (requests.prompt.plain or not fits()):
        for half in halves(jobs):
            yield from fitted(half, requests, window)
    elif jobs:
        while not fits() and jobs[0].drop_examples():
            pass
        yield jobs


def halves(jobs: Sequence[Job]) -> list[Sequence[Job]]:
    return [jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]]
