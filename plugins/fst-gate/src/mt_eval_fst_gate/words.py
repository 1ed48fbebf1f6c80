"""What both metrics need: the analyser, and the words of outputs and references."""

from collections.abc import Iterator, Sequence
from typing import Any

from mt_eval_harness.metrics import Segment
from mt_eval_harness.morphology import Analyser, Word

Words = Sequence[Word]


def analysed(
    analyser: Analyser, segments: Sequence[Segment]
) -> Iterator[tuple[Words, list[Words]]]:
    """For each segment, the words of its output and of each reference."""
    texts = list(dict.fromkeys(text for s in segments for text in (s.predicted, *s.references)))
    words = dict(zip(texts, analyser.analyse(texts), strict=True))
    return ((words[s.predicted], [words[text] for text in s.references]) for s in segments)


def share(totals: Any) -> Any:
    """The first total over the second; NaN where there was nothing to count."""
    import numpy as np

    with np.errstate(invalid="ignore"):
        return np.divide(totals[0], totals[1])
