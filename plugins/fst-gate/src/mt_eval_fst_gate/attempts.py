"""What is wrong with an attempt, and whether a retry is a repair or only a way round the gate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Self

import attrs

from mt_eval_fst_gate.analyser import is_number
from mt_eval_fst_gate.near import NearForm
from mt_eval_fst_gate.source import Source, key
from mt_eval_harness.morphology import Word

_LENGTHENED, _LONG_WORD = 1.25, 8  # a paraphrase may grow so much, and by letters for each fault
_SHORTENED = 0.6
_REWRITTEN = 0.75  # of the valid words
_LEAST_OF_SOURCE = 0.3


@attrs.frozen
class Attempt:
    text: str
    words: tuple[Word, ...]
    """Without numbers."""
    rejected: tuple[Word, ...]
    carried: frozenset[str]
    """The names, numbers and terms that it has from the source."""
    empty: bool
    """It has no words, though the source has."""
    near: Mapping[str, Sequence[NearForm]] = attrs.Factory(dict)
    """For each rejected word."""

    @classmethod
    def of(cls, text: str, found: Sequence[Word], source: Source, rejected: Sequence[Word]) -> Self:
        words = tuple(word for word in found if not is_number(word.text))
        carried = frozenset(key(word.text) for word in found if source.allows(word.text))
        exact = carried & (source.words.keys() | source.terms)
        empty = not words and not all(map(is_number, source.words))
        return cls(text, words, tuple(rejected), exact, empty)

    @property
    def faults(self) -> tuple[bool, int]:
        """Fewer is better. A count, since added words would improve a rate."""
        return self.empty, len(self.rejected)

    @property
    def passes(self) -> bool:
        return not any(self.faults)

    @property
    def counts(self) -> Counter[str]:
        return Counter(key(word.text) for word in self.words)

    @property
    def letters(self) -> int:
        return sum(len(key(word.text)) for word in self.words)


def objection(retry: Attempt, first: Attempt, source: Source) -> str | None:
    """Why the retry may not replace the first attempt, however many of its words are valid."""
    # A word that mends a rejected one is no repeat and no copy, even if it looks like one.
    mends = Counter(key(form.text) for word in first.rejected for form in first.near[word.text])
    new = retry.counts - first.counts - mends
    repeats = sum(min(count, retry.counts[word] - 1) for word, count in new.items())
    one_word = len(retry.counts) == 1 < min(len(retry.words), len(first.counts))
    if one_word or repeats > source.words.total() - len(source.words):
        return "repeats a word"
    wrong = [key(word.text) for word in first.rejected]
    copied = [w for w in new if w in source.words and w not in source.terms]
    if first.empty:
        if copied and len(copied) == len(new):
            return "copies the source"
        least = _LEAST_OF_SOURCE * sum(map(len, source.words.elements()))
        return "drops words" if retry.letters < least else None
    if any(not get_close_matches(word, wrong) for word in copied):
        return "copies the source"
    if _drops(retry, first):
        return "drops words"
    allowed = _LENGTHENED * first.letters + _LONG_WORD * len(first.rejected)
    return "adds words" if retry.letters > allowed else None


def _drops(retry: Attempt, first: Attempt) -> bool:
    """A paraphrase may have other words, and fewer. But something must stand for what is gone."""
    if any(word not in key(retry.text) for word in first.carried):
        return True
    if retry.letters < _SHORTENED * first.letters and len(first.words) > 1:
        return True
    gone, come = first.counts - retry.counts, retry.counts - first.counts
    before, after = (sum(map(len, side.elements())) for side in (gone, come))
    if len(retry.words) < len(first.words) and after < _SHORTENED * before:
        return True
    kept = {a.lemma for word in retry.words for a in word.analyses}
    sound = [word for word in first.words if word.accepted]
    lost = sum(kept.isdisjoint(a.lemma for a in word.analyses) for word in sound)
    return lost > max(1, _REWRITTEN * len(sound))
