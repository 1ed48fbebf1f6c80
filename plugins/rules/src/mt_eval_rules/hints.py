"""Hints about a source that has been rewritten and masked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness.hints import Hint
from mt_eval_harness.placeholders import Protected
from mt_eval_rules.edits import Edit, shift

Steps = Sequence[Sequence[Edit]]


def adapted(hints: Sequence[Hint], steps: Steps, mask: Protected) -> Iterator[Hint]:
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
    yield from mask.hints()


def _term(data: Mapping[str, Any], steps: Steps, mask: Protected) -> Mapping[str, Any] | None:
    """With its offsets moved; without them if it was rewritten; None if it is protected."""
    start, end = data.get("start"), data.get("end")
    if not isinstance(start, int) or not isinstance(end, int):
        return data
    markers = [Edit(span.start, span.end, text) for span, text in mask.replacements.items()]
    for edits in [*steps, markers]:
        touching = [edit for edit in edits if edit.touches(start, end)]
        if edits is markers and any(e.start <= start and end <= e.end for e in touching):
            return None
        if touching:
            return {key: value for key, value in data.items() if key not in ("start", "end")}
        moved = shift(start, edits)
        start, end = start + moved, end + moved
    return {**data, "start": start, "end": end}
