"""What a corpus can measure: how finely, and how much of it the analyser knows."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from mt_eval_harness.corpus import Entry
from mt_eval_harness.morphology import Analyser
from mt_eval_language_data.check.finding import Finding, found, reference

# The standard error of a chrF++ difference between two real systems, times the root of the
# references' length. It was fitted to paired bootstrap intervals on two corpora. For WMT22 English
# to Livonian it gives 1.0, where five systems' intervals were 0.7 to 1.3 either way. For 47 Tatoeba
# sentences in Welsh it gives 7.2, against 5.1 to 11.9.
_SPREAD = 105
_LONGEST = 300  # characters of one entry are not independent evidence without end
_SAMPLE = 2000
_LOW_COVERAGE = 0.8


def smallest_difference(entries: Sequence[Entry]) -> float | None:
    """The chrF++ gap at which a paired test typically reaches p = 0.05; None with no references."""
    distinct = {(entry.source, reference(entry)) for entry in entries if entry.source.strip()}
    size = sum(min(_LONGEST, len("".join(text.split()))) for _, text in distinct)
    if not size:
        return None
    # With under six entries, no swap of outputs is as rare as one in twenty.
    gap = 100.0 if len(distinct) < 6 else min(100.0, 1.96 * _SPREAD / math.sqrt(size))
    return float(f"{gap:.2g}")


@attrs.frozen
class Coverage:
    """`rejected` has the commonest rejected words, each with its count and its first entry's id."""

    entries: int
    words: int
    share: float
    rejected: tuple[tuple[str, int, int | str], ...]


def coverage(entries: Sequence[Entry], analyser: Analyser) -> tuple[Coverage | None, list[Finding]]:
    """Of the references' words, numbers aside. A large corpus is sampled."""
    scored = [entry for entry in entries if reference(entry)]
    chosen = sorted(random.Random(0).sample(range(len(scored)), min(_SAMPLE, len(scored))))
    texts = [(scored[n], text) for n in chosen for text in scored[n].references]
    analysed = analyser.analyse([text for _, text in texts])
    words = [
        (entry, word)
        for (entry, _), sentence in zip(texts, analysed, strict=True)
        for word in sentence
        if any(map(str.isalpha, word.text))
    ]
    if not words:
        return None, []
    rejected = [(entry, word.text) for entry, word in words if not word.accepted]
    first = {text: entry.id for entry, text in reversed(rejected)}
    commonest = Counter(text for _, text in rejected).most_common(20)
    share = 1 - len(rejected) / len(words)
    listed = tuple((text, times, first[text]) for text, times in commonest)
    result = Coverage(len(chosen), len(words), share, listed)
    return result, list(_low(rejected)) if share < _LOW_COVERAGE else []


def _low(rejected: Sequence[tuple[Entry, str]]) -> Iterator[Finding]:
    return found(
        "low-coverage",
        "The analyser rejects many words of the references",
        [entry for entry, _ in rejected],
        "Check that it is for this dialect and spelling: it will reject good output too.",
        f'"{rejected[0][1]}"',
    )
