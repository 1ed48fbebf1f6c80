"""What an analyser says about words, for any plugin that wants lemmas or verdicts."""

from collections.abc import Sequence
from typing import Protocol

import attrs

__all__ = ["Analyser", "Analysis", "Word"]


@attrs.frozen
class Analysis:
    text: str
    """As the analyser wrote it, less flags and epsilons."""
    lemma: str
    tags: tuple[str, ...]
    """Without their brackets or plus signs, from both sides of the lemma."""
    strict: bool = True
    """False where the analyser marks the form as an error."""


@attrs.frozen
class Word:
    """A word of a text, or several that the language's conventions join into one."""

    text: str
    start: int
    end: int
    analyses: tuple[Analysis, ...] = ()

    @property
    def accepted(self) -> bool:
        return any(analysis.strict for analysis in self.analyses)


class Analyser(Protocol):
    """`mt_eval_analysers` offers classes that are built as `cls(path, language)`.

    A file that cannot be used raises InputError.
    """

    signature: str
    """All that decides its answers; the same under any runtime."""
    gives_lemmas: bool
    """False for a spell checker, whose analyses are only the words themselves."""

    def analyse(self, texts: Sequence[str]) -> Sequence[Sequence[Word]]:
        """The words of each text in order, without punctuation. Numbers are words too."""
