"""The words of a draft that deserve doubt, whatever method made it."""

import contextlib
from collections.abc import Iterable, Sequence

import attrs

from mt_eval_harness._translate.memory.drafts import Draft
from mt_eval_harness._translate.rebuild.base import BaseTranslator
from mt_eval_harness._translate.strings.tokens import gaps, tokens
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.text import UNSPACED_CLASS, nfc, one_apostrophe, pattern, words

_USER = "translate"
_UNSPACED = rf"([{UNSPACED_CLASS}]\p{{M}}*)"


def prose(text: str) -> str:
    return nfc(" ".join(gaps(text, tokens(text))))


def _words(text: str) -> list[str]:
    """With no numbers. In a script without spaces, each letter is a word."""
    spaced = text if text.isascii() else pattern(_UNSPACED).sub(r" \1 ", text)
    return [word for word in words(spaced) if any(map(str.isalpha, word))]


def key(word: str) -> str:
    return one_apostrophe(word).casefold()


class _Vocabulary:
    def __init__(self, texts: Iterable[str]) -> None:
        self._words = set(_words(key(nfc("\n".join(texts)))))

    def lacks(self, word: str) -> bool:
        """An empty one says nothing."""
        return bool(self._words) and key(word) not in self._words

    def has(self, word: str) -> bool:
        return key(word) in self._words


class Marker:
    """It knows the words of the training text, the dictionary and the memory."""

    def __init__(self, translator: BaseTranslator) -> None:
        inputs, pairs = translator.all_inputs(), translator.recall.pairs
        with contextlib.suppress(InputError, Unavailable):
            entries = inputs.training_pairs(_USER, inputs.warnings)
            pairs += [(entry.source, text) for entry in entries for text in entry.references]
        with contextlib.suppress(InputError, Unavailable):
            terms = inputs.dictionary(_USER, inputs.warnings, whole=True)
            pairs += [(term.source, text) for term in terms for text in term.targets]
        self.targets = [target for _, target in pairs]
        self.target_name = inputs.corpus.target_name
        self._source, self._target = _Vocabulary(s for s, _ in pairs), _Vocabulary(self.targets)
        self._analyser: Analyser | None = None
        self.problem: str | None = None
        """Why an analyser that was named checks nothing."""
        try:
            self._analyser = inputs.analyser(_USER)
        except (Unavailable, InputError) as reason:
            self.problem = str(reason) if inputs.config.fst else None

    def marked(self, drafts: Sequence[Draft]) -> list[Draft]:
        """A word stands in the marks as often as it does in the text."""
        texts = [prose(draft.text) for draft in drafts]
        if self._analyser:
            analysed = self._analyser.analyse(texts)
            odd = [[word.text for word in own if not word.accepted] for own in analysed]
        else:
            odd = [list(filter(self._target.lacks, _words(text))) for text in texts]
        return [
            draft if draft.is_done else attrs.evolve(draft, marks=self._marks(draft, text, own))
            for draft, text, own in zip(drafts, texts, odd, strict=True)
        ]

    def _is_loan(self, word: str) -> bool:
        """Whether the team's own text has it on both sides, as it has names."""
        return self._source.has(word) and self._target.has(word)

    def _marks(self, draft: Draft, text: str, odd: list[str]) -> dict[str, list[str]]:
        source = _words(prose(draft.source))
        same = set(map(key, source))
        left = [w for w in _words(text) if key(w) in same and len(w) > 1 and not self._is_loan(w)]
        new = [w for w in odd if _words(w) and key(w) not in same and not self._target.has(w)]
        marks = {
            "unknown": list(filter(self._source.lacks, source)),
            "untranslated": left,
            **{
                kind: [word for word in draft.marks.get(kind, ()) if key(word) in same]
                for kind in ("guessed", "dropped")
            },
            "rejected" if self._analyser else "unattested": new,
        }
        return {kind: own for kind, own in marks.items() if own}
