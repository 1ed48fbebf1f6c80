"""Hints about a source that has been rewritten and masked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness.hints import Hint, draft
from mt_eval_rules.edits import Edit, shift
from mt_eval_rules.mask import Faults, Mask

INSTRUCTION = (
    "Each of these markers stands for text that will be put back later. Copy each into the "
    "translation exactly once, unchanged, where that text belongs:"
)

Steps = Sequence[Sequence[Edit]]


def adapted(hints: Sequence[Hint], steps: Steps, mask: Mask) -> Iterator[Hint]:
    """The incoming hints as they apply after the rewrites' `steps` and the mask, and our own."""
    for hint in hints:
        if hint.kind == "term":
            if (term := _term(hint.data, steps, mask)) is not None:
                yield attrs.evolve(hint, data=term)
        elif hint.kind == "draft":
            text = hint.data.get("text")
            data = {"text": mask.hide(text)} if isinstance(text, str) else {}
            yield Hint("draft", mask.hide(hint.text), {**hint.data, **data})
        elif isinstance(terms := hint.data.get("missing_terms"), tuple):
            moved = (_term(t, steps, mask) if isinstance(t, Mapping) else t for t in terms)
            left = [term for term in moved if term is not None]
            yield attrs.evolve(hint, data={**hint.data, "missing_terms": left})
        else:
            yield hint
    if mask.hidden:
        markers = ", ".join(f"{marker} ({hidden.kind})" for marker, hidden in mask.hidden.items())
        yield Hint("instruction", f"{INSTRUCTION} {markers}.")


def retry(output: str, faults: Faults, attempt: int) -> list[Hint]:
    """The attempt's number makes each retry a new request, which no cache replays."""
    feedback = (
        f"Attempt {attempt} got the markers wrong ({faults.describe()}). Use each marker of the "
        "source exactly once, and no other."
    )
    return [
        draft(output),
        Hint("feedback", feedback, {"missing_spans": faults.missing}),
    ]


def _term(data: Mapping[str, Any], steps: Steps, mask: Mask) -> Mapping[str, Any] | None:
    """With its offsets moved; without them if it was rewritten; None if it is protected."""
    start, end = data.get("start"), data.get("end")
    if not isinstance(start, int) or not isinstance(end, int):
        return data
    for edits in [*steps, mask.edits]:
        touching = [edit for edit in edits if edit.touches(start, end)]
        if edits is mask.edits and any(e.start <= start and end <= e.end for e in touching):
            return None
        if touching:
            return {key: value for key, value in data.items() if key not in ("start", "end")}
        moved = shift(start, edits)
        start, end = start + moved, end + moved
    return {**data, "start": start, "end": end}
