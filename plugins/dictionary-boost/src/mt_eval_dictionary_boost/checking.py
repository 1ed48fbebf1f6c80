"""Tell whether a translation uses a term."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mt_eval_dictionary_boost.words import Tokenizer, may_inflect
from mt_eval_harness.context import Context
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.morphology import Analyser

ENDING = 8
PREFIXED = 5  # shorter words turn up inside others by chance


class _Word(NamedTuple):
    key: str
    lemmas: frozenset[str]


class Checker:
    """By lemma where the analyser knows the term's word, and otherwise by stem."""

    def __init__(self, context: Context) -> None:
        self._tokenize = Tokenizer(context.target)
        self._analyser: Analyser | None
        try:
            analyser = context.analyser()
            self._analyser = analyser if analyser.gives_lemmas else None
        except Unavailable:
            self._analyser = None
        self.basis = "lemma" if self._analyser else "stem"
        self.signature = f"basis:{self.basis}:{self._tokenize.signature}"
        if self._analyser:
            self.signature += f"|{self._analyser.signature}"
        self._read = lru_cache(50_000)(self._words)

    def uses(self, text: str, term: Term) -> bool:
        """Whether `text` has one of the term's targets, with its words together and in order."""
        words = self._read(text)
        return any(
            all(map(_is_form, words[at : at + len(wanted)], wanted))
            for wanted in map(self._read, term.targets)
            if wanted
            for at in range(len(words) - len(wanted) + 1)
        )

    def _words(self, text: str) -> Sequence[_Word]:
        tokens = self._tokenize(text)
        lemmas: list[set[str]] = [set() for _ in tokens]
        analysed = self._analyser.analyse([text])[0] if self._analyser else []
        for word in analysed:
            inside = [i for i, t in enumerate(tokens) if word.start <= t.start < word.end]
            for analysis in word.analyses:
                if len(keys := self._tokenize.keys(analysis.lemma)) == len(inside):
                    for i, key in zip(inside, keys, strict=True):
                        lemmas[i].add(key)
                elif inside:  # such as a stem with a hyphenated prefix, which may be any token
                    for i in inside:
                        lemmas[i].add("".join(keys))
        return [_Word(t.key, frozenset(found)) for t, found in zip(tokens, lemmas, strict=True)]


def _is_form(word: _Word, wanted: _Word) -> bool:
    base = wanted.key
    if word.key == base or base in word.lemmas:
        return True
    if wanted.lemmas:
        # A dictionary may cite an inflected form. One that is a lemma means only that lemma.
        return base not in wanted.lemmas and not word.lemmas.isdisjoint(wanted.lemmas)
    if base[:-2] not in word.key:  # a quick way out for nearly every pair
        return False
    prefixes = range(len(base) - 1 if len(base) >= PREFIXED else 1)
    return any(word.key[n:] == base or may_inflect(word.key[n:], base, ENDING) for n in prefixes)
