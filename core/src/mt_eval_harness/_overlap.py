"""Finding training pairs that give the evaluation set away."""

from collections.abc import Sequence

from mt_eval_harness.corpus import Entry
from mt_eval_harness.text import match_key


def leaked(pairs: Sequence[Entry], evaluation: Sequence[Entry]) -> list[int]:
    """Positions of the pairs that share a source or a reference with an evaluation entry."""
    keys = {match_key(text) for entry in evaluation for text in (entry.source, *entry.references)}
    keys.discard("")
    return [
        position
        for position, pair in enumerate(pairs)
        if any(match_key(text) in keys for text in (pair.source, *pair.references))
    ]
