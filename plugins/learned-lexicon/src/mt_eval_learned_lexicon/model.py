"""The translation model: train on sentence pairs, then translate one sentence at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import Self

from mt_eval_harness.hints import Hint
from mt_eval_learned_lexicon.advice import Advice, Gloss
from mt_eval_learned_lexicon.align import Side, align
from mt_eval_learned_lexicon.candidates import Span, gather
from mt_eval_learned_lexicon.decode import Choice, Length, choose
from mt_eval_learned_lexicon.language import LanguageModel
from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.names import Names
from mt_eval_learned_lexicon.phrases import PhraseTable
from mt_eval_learned_lexicon.repair import Rejected, reopen
from mt_eval_learned_lexicon.surface import Surface
from mt_eval_learned_lexicon.terms import Terms
from mt_eval_learned_lexicon.text import LONGEST_WORD, Sentence, Tokenizer, is_number

# Aligning and decoding are quadratic in sentence length, so longer lines go in pieces.
WINDOW = 80


class Model:
    """A trained translator. Its output depends only on the training pairs, source and hints."""

    def __init__(
        self, tokenizers: tuple[Tokenizer, Tokenizer], pairs: Sequence[tuple[Sentence, Sentence]]
    ) -> None:
        sources, targets = zip(*(p for s, t in pairs for p in _pieces(s.keys, t.keys)), strict=True)
        source, target = Side(sources), Side(targets)
        links = align(source, target)
        self._tokenize, self._tokenize_target = tokenizers
        self._lexicon = Lexicon(source, target, links)
        self._phrases = PhraseTable(source, target, links)
        self._terms = Terms(target, self._lexicon)
        self._names = Names(pairs, self._lexicon)
        self._language = LanguageModel(targets)
        self._surface = Surface(pairs)
        letters = sum(map(_letters, sources))
        self._letter_ratio = sum(map(_letters, targets)) / letters
        self._word_ratio = len(target.tokens) / letters

    @classmethod
    def train(cls, pairs: Sequence[tuple[str, str]]) -> Self:
        """Learn from (source, target) pairs, ignoring those with no word on one side.

        Raises ValueError if that leaves none.
        """
        source, target = Tokenizer([s for s, _ in pairs]), Tokenizer([t for _, t in pairs])
        split = [(source(s), target(t)) for s, t in pairs]
        usable = [(s, t) for s, t in split if s.words and t.words]
        if not usable:
            raise ValueError(
                f"none of the {len(pairs)} training pairs has words on both sides; "
                "give at least one sentence with its translation"
            )
        return cls((source, target), usable)

    def translate(self, source: str, hints: Sequence[Hint] = ()) -> str:
        """Translate into attested or hinted words, and names and numbers copied from `source`.

        A source without words comes back as it is, trimmed. Other words that resemble nothing in
        training are left out, so the result can be empty. Safe to call from several threads.
        """
        sentence = self._tokenize(source)
        if not sentence.words:
            return source.strip()
        advice = Advice(source, hints, self._tokenize, self._tokenize_target)
        copied = self._names.find(sentence)
        choices: list[Choice] = []
        for at in range(0, len(sentence.words), WINDOW):
            end = at + WINDOW
            piece = Sentence(sentence.words[at:end], sentence.keys[at:end], sentence.gaps[at:end])
            chosen = self._choose(piece, copied[at:end], advice.within(at, end), advice.rejected)
            choices += [Choice(at + c.start, at + c.end, c.phrase) for c in chosen]
        return self._surface.write(sentence, choices, advice.spellings)

    def _choose(
        self,
        sentence: Sentence,
        copied: Sequence[bool],
        glosses: Sequence[Gloss],
        rejected: Rejected,
    ) -> list[Choice]:
        keys = sentence.keys
        fixed: list[Span] = []
        taken: set[int] = set()
        for gloss in sorted(glosses, key=lambda gloss: gloss.start - gloss.end):
            if gloss.required and taken.isdisjoint(words := range(gloss.start, gloss.end)):
                fixed.append(self._terms.forced(gloss, keys))
                taken.update(words)
        # A word that the dictionary knows is no name, if its capital may be the sentence's.
        taken.update(
            i
            for gloss in glosses
            for i in range(gloss.start, gloss.end)
            if (gloss.exact or gloss.start == 0) and not is_number(keys[i])
        )
        names = [i for i, copy in enumerate(copied) if copy and i not in taken]
        fixed += [Span(i, i + 1, {(keys[i],): 1}, required=True) for i in names]
        spans = gather(sentence, fixed, self._lexicon, self._phrases)
        spans = self._terms.merge(spans, glosses, keys)
        size = _letters(keys)
        length = Length(size * self._letter_ratio, size * self._word_ratio)
        choices = choose(spans, length, self._language)
        if rejected:
            return choose(reopen(choices, spans, rejected), length, self._language)
        return choices


def _letters(keys: Sequence[str]) -> int:
    # One run of junk in the training data must not skew the length of every translation.
    return sum(min(len(key), LONGEST_WORD) for key in keys)


def _pieces(source: list[str], target: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Cut both sides into the same number of even pieces, none empty or longer than WINDOW."""
    n = min(math.ceil(max(len(source), len(target)) / WINDOW), len(source), len(target))
    for i in range(n):
        yield (
            source[i * len(source) // n : (i + 1) * len(source) // n][:WINDOW],
            target[i * len(target) // n : (i + 1) * len(target) // n][:WINDOW],
        )
