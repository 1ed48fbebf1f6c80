"""Noticing, in any language, that outputs and references spell the same words differently."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._builtin.chrf import ChrfPlusPlus
from mt_eval_harness._setting import Setting
from mt_eval_harness.language import Spelling
from mt_eval_harness.metrics import Segment
from mt_eval_harness.text import APOSTROPHES, pattern

_SAMPLE = 500
_NOTABLE = 0.1  # points of chrF++
_RARE = 0.1  # a sign that the references use this much less often is foreign to them


def check_spelling(
    segments: Sequence[Segment], spelling: Spelling, scores: Mapping[str, Any], setting: Setting
) -> dict[str, Any]:
    """Say how much the language's conventions would add, or else whether others seem to differ."""
    folded = [segment.respelt(spelling.fold) for segment in segments]
    plain, gained = scores["chrf_plus_plus"], None
    if not setting.config.fold_spelling and plain is not None and folded != segments:
        metric = ChrfPlusPlus()
        gained = float(metric.score(metric.rows(folded).sum(axis=0)))
    if gained is not None and gained - plain >= _NOTABLE:
        setting.warn(
            "spelling",
            f"The spelling conventions differ between output and references. With --fold-spelling, "
            f"chrF++ would be {gained:.2f}, not {plain:.2f} ({gained - plain:+.2f}).",
        )
    if message := _differing_conventions(folded):
        setting.warn("spelling", message)
    return {"chrf_plus_plus_folded": gained}


def _differing_conventions(entries: Sequence[Segment]) -> str | None:
    """A warning if words match but for a mark or apostrophe that the references hardly use.

    A sign that both sides use is no convention: there it may well tell two words apart.
    """
    sample = entries[:: len(entries) // _SAMPLE + 1]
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
