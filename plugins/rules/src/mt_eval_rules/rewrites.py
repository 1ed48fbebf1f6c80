"""Rewrites, which leave protected spans alone."""

from collections.abc import Sequence

import attrs

from mt_eval_harness.placeholders import Span
from mt_eval_harness.text import spliced
from mt_eval_rules.edits import Edit, shift
from mt_eval_rules.patterns import Pattern


@attrs.frozen
class Rewrite:
    """`replacement` is a template, in which a backslash refers to a group."""

    name: str
    pattern: Pattern
    replacement: str


@attrs.frozen
class Rewritten:
    """`steps` holds the edits of each rewrite that changed the text, by its name, in order."""

    text: str
    spans: Sequence[Span]
    steps: dict[str, list[Edit]]


def rewrite(text: str, spans: Sequence[Span], rewrites: Sequence[Rewrite]) -> Rewritten:
    """Apply each in turn, skipping every match that overlaps a span."""
    steps = {}
    for rule in rewrites:
        found = (Edit(*m.span(), m.expand(rule.replacement)) for m in rule.pattern.matches(text))
        edits = [
            edit
            for edit in sorted(found, key=lambda edit: (edit.start, edit.end))
            if edit.text != text[edit.start : edit.end]
            and not any(edit.touches(span.start, span.end) for span in spans)
        ]
        if edits:
            steps[rule.name] = edits
            text = spliced(text, edits)
            spans = [Span(s.start + (n := shift(s.start, edits)), s.end + n, s.kind) for s in spans]
    return Rewritten(text, spans, steps)
