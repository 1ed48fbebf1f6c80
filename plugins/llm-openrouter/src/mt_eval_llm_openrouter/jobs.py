"""The entries still to be translated, and the requests that they fit into."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from mt_eval_llm_openrouter.prompt import Segment
from mt_eval_llm_openrouter.request import Requests, likely_cost, worst_cost
from mt_eval_llm_openrouter.upgrade import stored_answer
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
    material_left_out: int = 0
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
    """Without `tidy`, nothing is written."""
    return Job(requests.key(segment), segment, answer=stored_answer(segment, requests, cache, tidy))


def fitted(jobs: Sequence[Job], requests: Requests, window: Window) -> Iterator[Sequence[Job]]:
    """Groups that fit the context, as far as they can be made to."""

    def fits() -> bool:
        segments = [job.segment for job in jobs]
        return not window.tokens or window.fits(requests.body(segments, window), segments)

    is_mixed = len({job.segment.get("material") for job in jobs}) > 1
    if len(jobs) > 1 and (requests.prompt.plain or is_mixed or not fits()):
        for half in halves(jobs):
            yield from fitted(half, requests, window)
    elif jobs:
        while not fits() and jobs[0].drop_examples():
            pass
        yield jobs


def halves(jobs: Sequence[Job]) -> list[Sequence[Job]]:
    return [jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]]


def preview(batches: Sequence[Sequence[Job]], requests: Requests) -> dict[str, Any]:
    model, window = requests.model, Window(requests.model.context_length)
    new = [[job for job in batch if job.answer is None] for batch in batches]
    groups = [[job.segment for job in jobs] for b in new for jobs in fitted(b, requests, window)]
    bodies = [window.limited(requests.body(group, window), group) for group in groups]
    likely = [likely_cost(model, body, groups[n], is_first=not n) for n, body in enumerate(bodies)]
    cached = (jobs for batch in batches for jobs in fitted(batch, requests, window))
    first = groups[0] if groups else [job.segment for job in next(cached, [])]
    messages = requests.prompt.messages(first, window.for_material) if first else []
    material = requests.prompt.material(first[0]) if first else None
    left_out = material and material.left_out(window.for_material)
    return {
        "requests": len(groups),
        "cached": sum(map(len, batches)) - sum(map(len, new)),
        "likely_cost_usd": None if None in likely else sum(filter(None, likely)),
        "worst_cost_usd": None if None in likely else sum(worst_cost(model, b) for b in bodies),
        **({"material_left_out": left_out} if left_out else {}),
        "first_prompt": "\n\n".join(f"[{m['role']}]\n{m['content']}" for m in messages),
    }
