"""What the team's own training text and dictionary say of a word, beside the analyser."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from mt_eval_fst_gate.source import key
from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Entry
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.language import Spelling
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.text import words

_SAMPLE = 2000  # pairs enough to show how well the analyser fits
_ENOUGH = 30  # words, below which a share says nothing
_POOR_FIT = 0.2
_BORROWS = 0.05
_MOST_GLOSSES = 3


class Attested:
    """With `is_trusted` false, it attests nothing."""

    def __init__(self, context: Context, analyser: Analyser, is_trusted: bool) -> None:
        self._analyser = analyser
        self._spelling = context.target.spelling if context.target else Spelling()
        has_pairs = is_trusted and context.has_training_text
        self._pairs: Sequence[Entry] = context.training_pairs() if has_pairs else ()
        terms: Sequence[Term] = ()
        with contextlib.suppress(Unavailable):
            terms = context.dictionary() if is_trusted else ()
        self._glosses: dict[str, list[str]] = defaultdict(list)
        for term in terms:
            for target in term.targets:
                self._glosses[key(target)].append(term.source)
        texts = [text for pair in self._pairs for text in pair.references]
        self._counts = Counter(self._parts("\n".join([*texts, *self._glosses])))

    def _parts(self, text: str) -> list[str]:
        """The same however they are spelt, and whether or not they are joined."""
        return words(key(self._spelling.fold(text)), self._spelling.letters)

    def __contains__(self, word: object) -> bool:
        parts = self._parts(str(word))
        return bool(parts) and all(part in self._counts for part in parts)

    def glosses(self, lemma: str) -> list[str]:
        return self._glosses.get(key(lemma), [])[:_MOST_GLOSSES]

    @cached_property
    def _new_words(self) -> list[tuple[bool, bool]]:
        """For each word that was seen once: whether it is rejected, and whether it is a loan.

        They stand for the right words that a method will write and that nothing attests.
        """
        pairs = self._pairs[:: len(self._pairs) // _SAMPLE + 1]
        analysed = self._analyser.analyse([pair.references[0] for pair in pairs])
        found = []
        for pair, own in zip(pairs, analysed, strict=True):
            source = set(words(key(pair.source)))
            found += [
                (not word.accepted, not word.accepted and key(word.text) in source)
                for word in own
                if word.text.islower() and any(self._counts[p] == 1 for p in self._parts(word.text))
            ]
        return found

    @property
    def fits_poorly(self) -> bool:
        """Whether the analyser rejects so many right words that a rejection alone means little."""
        new = self._new_words
        return len(new) >= _ENOUGH and sum(rejected for rejected, _ in new) > _POOR_FIT * len(new)

    @property
    def borrows(self) -> bool:
        """Whether the team's translators take words over from the source as they are."""
        new = self._new_words
        return len(new) >= _ENOUGH and sum(is_loan for _, is_loan in new) > _BORROWS * len(new)
