"""Noticing, in any language, that outputs and references spell the same words differently."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from mt_eval_harness._scoring.matrix import Floats
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import ScoredOutputs
from mt_eval_harness.metrics import Segment
from mt_eval_harness.text import APOSTROPHES, pattern

_CHRF = "chrf_plus_plus"
_SAMPLE = 500
_NOTABLE = 0.1  # points of chrF++
_RARE = 0.1  # a sign that the references use this much less often is foreign to them


def check_spelling(outputs: ScoredOutputs) -> None:
    """Warn of conventions that differ. Gives chrF++ with the language's folded, if that is more."""
    segments, matrix, metrics = outputs.segments, outputs.matrix, outputs.metrics
    step, higher = len(segments) // _SAMPLE + 1, None
    if matrix and _CHRF in matrix.metrics and not metrics.config.fold_spelling:
        rows = matrix.rows(_CHRF)
        # A large corpus is scored a second time only if a sample shows that it is worth it.
        plain, folded = _before_and_after(segments[::step], rows[::step], metrics)
        if step > 1 and folded - plain >= _NOTABLE / 2:
            plain, folded = _before_and_after(segments, rows, metrics)
        if folded - plain >= _NOTABLE:
            higher = folded
            metrics.warnings.add(
                "spelling",
                "The spelling conventions differ between output and references. With "
                f"--fold-spelling, chrF++ would be {folded:.2f}, not {plain:.2f} "
                f"({folded - plain:+.2f}).",
            )
    sample = [segment.respelt(metrics.spelling.fold) for segment in segments[::step]]
    if message := _differing_conventions(sample):
        metrics.warnings.add("spelling", message)
    outputs.figures |= {"chrf_plus_plus_folded": higher}


def _before_and_after(
    segments: Sequence[Segment], rows: Floats, metrics: MetricSet
) -> tuple[float, float]:
    fold, chrf = metrics.spelling.fold, metrics.metrics[_CHRF]
    changed = {n: new for n, old in enumerate(segments) if (new := old.respelt(fold)) != old}
    folded = rows.copy()
    folded[list(changed)] = metrics.rows(_CHRF, list(changed.values()))
    return float(chrf.score(rows.sum(axis=0))), float(chrf.score(folded.sum(axis=0)))


def _differing_conventions(sample: Sequence[Segment]) -> str | None:
    """A warning if words match but for a mark or apostrophe that the references hardly use.

    A sign that both sides use is no convention: there it may well tell two words apart.
    """
    signs = pattern(rf"[\p{{Mn}}{APOSTROPHES}]")
    swaps: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], tuple[str, str]] = {}
    given_signs: Counter[str] = Counter()
    wanted_signs: Counter[str] = Counter()
    for entry in sample:
        given, wanted = _words(entry.predicted), _words(" ".join(entry.references))
        given_signs.update(signs.findall(" ".join(given)))
        wanted_signs.update(signs.findall(" ".join(wanted)))
        outlines = {signs.sub("\0", word): word for word in wanted}
        for word in given:
            if word not in wanted and (twin := outlines.get(signs.sub("\0", word))):
                for swap in zip(word, twin, strict=True):
                    if swap[0] != swap[1]:
                        swaps[swap] += 1
                        examples.setdefault(swap, (word, twin))
    for (mine, theirs), times in swaps.most_common():
        if wanted_signs[mine] <= _RARE * given_signs[mine] and times * 200 >= len(sample):
            word, twin = (unicodedata.normalize("NFC", w) for w in examples[mine, theirs])
            return (
                f'The spelling conventions differ: the output has "{word}" where a reference has '
                f'"{twin}" ({_name(mine)} for {_name(theirs)}). '
                "It counts as wrong unless a language profile folds them, with --fold-spelling."
            )
    return None


def _words(text: str) -> list[str]:
    word = pattern(rf"[\p{{L}}\p{{M}}{APOSTROPHES}]+")
    return word.findall(unicodedata.normalize("NFD", text.lower()))


def _name(sign: str) -> str:
    return unicodedata.name(sign, sign).lower().removeprefix("combining ")
