"""How the references are written, which decides how they are cut into words."""

from collections.abc import Sequence
from typing import Literal

from mt_eval_harness.metrics import Segment
from mt_eval_harness.text import UNSPACED_CLASS, pattern

_SAMPLE = 500
_NOTABLE = 0.1  # of the letters: a text in such a script may well have more Latin ones


def writing(segments: Sequence[Segment]) -> Literal["spaced", "han", "han and kana", "unspaced"]:
    """By the letters alone, since many languages are written in several scripts."""
    text = "".join(segment.references[0] for segment in segments[:: len(segments) // _SAMPLE + 1])

    def count(signs: str) -> int:
        return len(pattern(f"[{signs}]").findall(text))

    unspaced = 0 if text.isascii() else count(UNSPACED_CLASS)
    if not unspaced or unspaced < _NOTABLE * count(r"\p{L}"):
        return "spaced"
    han, kana = count(r"\p{sc=Hani}"), count(r"\p{sc=Hira}\p{sc=Kana}")
    if han < _NOTABLE * unspaced or han + kana < unspaced / 2:
        return "unspaced"
    return "han" if kana < _NOTABLE * unspaced else "han and kana"
