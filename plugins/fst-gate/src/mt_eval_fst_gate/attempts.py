"""What is wrong with an attempt, and whether a retry is a repair or only a way round the gate."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from difflib import get_close_matches
from typing import Self

import attrs

from mt_eval_fst_gate.analyser import is_number
from mt_eval_fst_gate.source import Source, key
from mt_eval_harness.morphology import Word

_JOINED = 0.95  # the share of letters left when words are joined rather than dropped
_SHORTENED = 0.6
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

    @classmethod
    def of(cls, text: str, found: Sequence[Word], source: Source, trusted: Container[str]) -> Self:
        words = tuple(word for word in found if not is_number(word.text))
        carried = [word for word in found if source.allows(word.text)]
        endings = {word.end + 1 for word in carried if text.startswith(":", word.end)}  # NRK:s
        unknown = (word for word in words if not word.accepted and key(word.text) not in trusted)
        rejected = (word for word in unknown if word not in carried and word.start not in endings)
        exact = frozenset(key(w.text) for w in carried) & (source.words.keys() | source.terms)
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


def objection(
    retry: Attempt, first: Attempt, source: Source, near: Mapping[str, Sequence[str]]
) -> str | None:
    """Why the retry may not replace the first attempt, however many of its words are valid."""
    # A word that mends a rejected one is no repeat and no copy, even if it looks like one.
    mends = Counter(key(form) for word in first.rejected for form in near.get(word.text, ()))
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
    # A rejected word may become two, but not a phrase.
    added = len(retry.words) - len(first.words)
    if added > len(first.rejected) - len(retry.rejected) and added > 0:
        return "adds words"
    return None


def _drops(retry: Attempt, first: Attempt) -> bool:
    if any(word not in key(retry.text) for word in first.carried):
        return True
    if retry.letters < _SHORTENED * first.letters and len(first.words) > 1:
        return True
    if len(retry.words) < len(first.words):
        # Fewer words are fair only if each that went is now part of a longer one.
        gone, come = first.counts - retry.counts, retry.counts - first.counts
        before, after = (sum(map(len, side.elements())) for side in (gone, come))
        if after < _JOINED * before or not get_close_matches(
            "".join(gone.elements()), ["".join(come.elements())], cutoff=0.85
        ):
            return True
    kept = {a.lemma for word in retry.words for a in word.analyses}
    sound = [word for word in first.words if word.accepted]
    lost = sum(kept.isdisjoint(a.lemma for a in word.analyses) for word in sound)
    return lost > max(1, len(sound) / 2)
