"""What a run would ask for, and what that would cost."""

from collections.abc import Sequence
from typing import Any

from mt_eval_llm_openrouter.jobs import Job, fitted
from mt_eval_llm_openrouter.request import Requests, likely_cost, worst_cost
from mt_eval_llm_openrouter.window import Window


def preview(batches: Sequence[Sequence[Job]], requests: Requests) -> dict[str, Any]:
    model, window = requests.model, Window(requests.model.context_length)
    new = [[job for job in batch if job.answer is None] for batch in batches]
    groups = [[job.segment for job in jobs] for b in new for jobs in fitted(b, requests, window)]
    bodies = [window.limited(requests.body(group), group) for group in groups]
    likely = [likely_cost(model, body, group) for body, group in zip(bodies, groups, strict=True)]
    cached = (jobs for batch in batches for jobs in fitted(batch, requests, window))
    first = groups[0] if groups else [job.segment for job in next(cached, [])]
    messages = requests.prompt.messages(first) if first else []
    return {
        "requests": len(groups),
        "cached": sum(map(len, batches)) - sum(map(len, new)),
        "likely_cost_usd": None if None in likely else sum(filter(None, likely)),
        "worst_cost_usd": None if None in likely else sum(worst_cost(model, b) for b in bodies),
        "first_prompt": "\n\n".join(f"[{m['role']}]\n{m['content']}" for m in messages),
    }
