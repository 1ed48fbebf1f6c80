"""The letters that get a button."""

from collections import Counter
from collections.abc import Sequence

from mt_eval_harness.text import nfc, pattern

_MOST = 400  # more than any alphabet or syllabary has


def special_letters(texts: Sequence[str]) -> list[str]:
    """Those that a plain keyboard lacks, each with its combining marks."""
    letters = pattern(r"\p{L}\p{M}*|(?<=\p{L})’(?=\p{L})|[᙭᙮]").findall(nfc(" ".join(texts)))
    counts = Counter(letter for letter in letters if not letter.isascii())
    common = [letter for letter, _ in counts.most_common(_MOST)]
    return sorted(common, key=lambda letter: (letter.isupper(), letter))
