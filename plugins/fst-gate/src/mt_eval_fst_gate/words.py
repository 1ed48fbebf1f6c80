"""What both metrics need: the analyser, and the words of outputs and references."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mt_eval_fst_gate.analyser import is_number
from mt_eval_harness.context import Context
from mt_eval_harness.metrics import Segment
from mt_eval_harness.morphology import Analyser, Word

Words = Sequence[Word]

_POOR_FIT = 0.5  # analysers accept 30-40% of a neighbouring language, as loans and names


def verdict(word: Word) -> str:
    if is_number(word.text):
        return "skipped"
    return "accepted" if word.accepted else "relaxed" if word.analyses else "rejected"


def analysed(
    analyser: Analyser, segments: Sequence[Segment]
) -> Iterator[tuple[Words, list[Words]]]:
    """For each segment, the words of its output and of each reference."""
    texts = list(dict.fromkeys(text for s in segments for text in (s.predicted, *s.references)))
    words = dict(zip(texts, analyser.analyse(texts), strict=True))
    return ((words[s.predicted], [words[text] for text in s.references]) for s in segments)


def check_fit(found: Iterable[tuple[Words, list[Words]]], context: Context) -> float | None:
    """The share of the references' words that the analyser accepts, with a warning if it is low."""
    verdicts = Counter(verdict(word) for _, references in found for r in references for word in r)
    if not (counted := verdicts.total() - verdicts["skipped"]):
        return None
    if (fit := verdicts["accepted"] / counted) < _POOR_FIT:
        context.warn(
            "fst-poor-fit",
            f"The analyser accepts only {fit:.0%} of the references' words, so the scores that "
            "use it say little. Check that it is an analyser, not a generator, and is for "
            "this language and spelling.",
        )
    return fit


def share(totals: Any) -> Any:
    """The first total over the second; NaN where there was nothing to count."""
    import numpy as np

    with np.errstate(invalid="ignore"):
        return np.divide(totals[0], totals[1])
