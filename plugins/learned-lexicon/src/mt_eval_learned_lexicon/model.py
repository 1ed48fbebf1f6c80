"""The translation model, which translates one sentence at a time."""

from collections.abc import Sequence
from functools import lru_cache

from mt_eval_harness.hints import Hint
from mt_eval_learned_lexicon.advice import Advice, Gloss
from mt_eval_learned_lexicon.candidates import Span, gather
from mt_eval_learned_lexicon.decode import Choice, Length, choose
from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.names import Names
from mt_eval_learned_lexicon.phrases import PhraseTable
from mt_eval_learned_lexicon.repair import reopen
from mt_eval_learned_lexicon.terms import Terms
from mt_eval_learned_lexicon.text import LONGEST_WORD, is_number
from mt_eval_learned_lexicon.training import WINDOW, Learnt

_DRAFTS = 500  # a stage sends feedback on a batch soon after it gets that batch


class Model:
    """A trained translator. Its output depends only on the training pairs, source and hints."""

    def __init__(self, learnt: Learnt) -> None:
        source, target = learnt.source, learnt.target
        self._tokenize, self._tokenize_target = learnt.tokenizers
        self._lexicon = Lexicon(source, target, learnt.links, learnt.similar)
        self._phrases = PhraseTable(source, target, learnt.links)
        self._terms = Terms(target, self._lexicon)
        self._names = Names(self._lexicon, learnt.trust_capitals)
        self._language, self._surface = learnt.language, learnt.surface
        letters = source.letters
        self._letter_ratio = target.letters / letters
        self._word_ratio = len(target.tokens) / letters
        self._draft = lru_cache(_DRAFTS)(self._choose)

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
            piece = (own[at:end] for own in (sentence.keys, sentence.gaps, copied))
            chosen, spans, length = self._draft(*map(tuple, piece), tuple(advice.within(at, end)))
            if advice.rejected:
                chosen = choose(reopen(chosen, spans, advice.rejected), length, self._language)
            choices += [Choice(at + c.start, at + c.end, c.phrase) for c in chosen]
        return self._surface.write(sentence, choices, advice.spellings)

    def _choose(
        self,
        keys: Sequence[str],
        gaps: Sequence[str],
        copied: Sequence[bool],
        glosses: Sequence[Gloss],
    ) -> tuple[list[Choice], list[Span], Length]:
        """The choices before any feedback, with what they were chosen from and for."""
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
        spans = gather(keys, gaps, fixed, self._lexicon, self._phrases)
        spans = self._terms.merge(spans, glosses, keys)
        size = sum(min(len(key), LONGEST_WORD) for key in keys)
        length = Length(size * self._letter_ratio, size * self._word_ratio)
        return choose(spans, length, self._language), spans, length
