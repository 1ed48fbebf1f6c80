"""The translation model, which translates one sentence at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain

from mt_eval_harness.hints import Hint
from mt_eval_harness.text import words
from mt_eval_learned_lexicon.advice import Advice, Gloss
from mt_eval_learned_lexicon.candidates import Candidates, Span
from mt_eval_learned_lexicon.decode import Choice, Length, choose
from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.names import Names
from mt_eval_learned_lexicon.neighbours import Neighbours
from mt_eval_learned_lexicon.order import Order
from mt_eval_learned_lexicon.patching import Patcher
from mt_eval_learned_lexicon.phrases import PhraseTable
from mt_eval_learned_lexicon.repair import reopen
from mt_eval_learned_lexicon.taught import Taught
from mt_eval_learned_lexicon.terms import Terms
from mt_eval_learned_lexicon.text import LONGEST_WORD, Sentence, is_number
from mt_eval_learned_lexicon.training import WINDOW, Learnt

_COMMON = 3  # uses in training
_DRAFTS = 500  # a stage sends feedback on a batch soon after it gets that batch


class Model:
    """A trained translator. Its output depends only on the training pairs, source and hints."""

    def __init__(self, learnt: Learnt, pairs: Sequence[tuple[str, str]] = ()) -> None:
        """`pairs` are those that it was trained on."""
        self.parts = learnt, pairs
        self._taught = Taught(pairs)
        source, target = learnt.source, learnt.target
        self._tokenize, self._tokenize_target = learnt.tokenizers
        as_written = set(words(" ".join({part for text, _ in pairs for part in text.split()})))
        self._lexicon = Lexicon(source, target, learnt.links, learnt.similar, as_written)
        self._candidates = Candidates(self._lexicon, PhraseTable(source, target, learnt.links))
        self._terms = Terms(target, self._lexicon)
        self._names = Names(self._lexicon, learnt.trust_capitals)
        self._language, self._surface = learnt.language, learnt.surface
        self._neighbours = Neighbours(target, learnt.links)
        self._order = Order(source, target, learnt.links, self._neighbours)
        self._patcher = Patcher(source, target, learnt.links)
        letters = source.letters
        self._letter_ratio = target.letters / letters
        self._word_ratio = len(target.tokens) / letters
        self._draft = lru_cache(_DRAFTS)(self._choose)

    def translate(self, source: str, hints: Sequence[Hint] = ()) -> str:
        return self.with_doubts(source, hints)[0]

    def with_doubts(self, source: str, hints: Sequence[Hint]) -> tuple[str, dict[str, list[str]]]:
        """Translate into attested or hinted words, and what is carried over from `source`.

        A source without words comes back as it is, trimmed. Other words that resemble nothing in
        training may be left out, so the result can be empty. Safe to call from several threads.
        """
        sentence = self._tokenize(source)
        advice = Advice(source, hints, self._tokenize, self._tokenize_target)
        if not advice.is_feedback and (taught := self._taught.translation(source)):
            return taught, {}
        if not sentence.words:
            return source.strip(), {}
        copied = self._names.find(sentence)
        is_one_clause = len(copied) <= WINDOW and not "".join(sentence.gaps[1:-1]).strip()
        is_bound = advice.is_feedback or any(gloss.required for gloss in advice.glosses)
        clauses: list[list[Choice]] = []
        for at in range(0, len(sentence.words), WINDOW):
            end = at + WINDOW
            piece = (own[at:end] for own in (sentence.keys, sentence.gaps, copied))
            chosen, spans, length = self._draft(*map(tuple, piece), tuple(advice.within(at, end)))
            if is_one_clause and not is_bound:
                part = partial(self._choose_part, spans, length, len(copied))
                if patched := self._patcher.patched(sentence.keys, part):
                    clauses = [patched]
                    break
            if advice.rejected:
                chosen = choose(reopen(chosen, spans, advice.rejected), length, self._language)
            own = _clauses([choice.moved(at) for choice in chosen], sentence.gaps)
            arranged = [self._order.arranged(clause, sentence.keys) for clause in own]
            clauses += self._neighbours.filled(arranged, length.words)
        text = self._surface.write(sentence, clauses, advice.spellings)
        return text, self._doubts(sentence, chain(*clauses), advice.glosses)

    def _doubts(
        self, sentence: Sentence, choices: Iterable[Choice], glosses: Sequence[Gloss]
    ) -> dict[str, list[str]]:
        """Of the words that it has no settled translation for, those guessed and those dropped.

        A common word may rightly have none of its own, as an article often has none.
        """
        said = {n: choice.phrase for choice in choices for n in range(choice.start, choice.end)}
        listed = {n for gloss in glosses for n in range(gloss.start, gloss.end)}
        doubts = defaultdict(list)
        for n, (word, key) in enumerate(zip(sentence.words, sentence.keys, strict=True)):
            seen = self._lexicon.count(key)
            if n not in said and seen < _COMMON:
                doubts["dropped"].append(word)
            elif not (seen or n in listed or key in said[n]):
                doubts["guessed"].append(word)
        return dict(doubts)

    def _choose_part(
        self, spans: Sequence[Span], length: Length, size: int, start: int, end: int
    ) -> list[Choice]:
        inside = [span for span in spans if start <= span.start and span.end <= end]
        return choose(inside, length.part((end - start) / size), self._language)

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
        spans = self._candidates.gather(keys, gaps, fixed)
        spans = self._terms.merge(spans, glosses, keys)
        size = sum(min(len(key), LONGEST_WORD) for key in keys)
        length = Length(size * self._letter_ratio, size * self._word_ratio)
        return choose(spans, length, self._language), spans, length


def _clauses(choices: Sequence[Choice], gaps: Sequence[str]) -> list[list[Choice]]:
    """No word is moved across a punctuation mark."""
    clauses: list[list[Choice]] = []
    done = 0
    for choice in choices:
        if not clauses or "".join(gaps[done : choice.start + 1]).strip():
            clauses.append([])
        clauses[-1].append(choice)
        done = choice.end
    return clauses
