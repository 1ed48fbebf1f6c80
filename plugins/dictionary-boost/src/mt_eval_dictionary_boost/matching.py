"""Find a dictionary's terms in a source text."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

import attrs

from mt_eval_dictionary_boost.forms import Forms
from mt_eval_dictionary_boost.words import Token, Tokenizer
from mt_eval_harness.context import Context
from mt_eval_harness.dictionary import Term
from mt_eval_lemmas.grammar import Grammar

PART = 4  # shorter words turn up inside others by chance
PREFIX = 3
LONGEST_WORD = 60

Keys = tuple[str, ...]
Kind = Literal["exact", "lemma", "guess", "part"]


@attrs.frozen
class Match:
    """A term at `start` to `end` of a text. A `guess` and a `part` go by spelling alone."""

    term: Term
    source: str
    start: int
    end: int
    kind: Kind

    def data(self, required: bool) -> dict[str, Any]:
        """The data of a `term` hint."""
        return {
            "source": self.source,
            "start": self.start,
            "end": self.end,
            "headword": self.term.source,
            "targets": list(self.term.targets),
            "required": required,
        }


class Matcher:
    """An index of terms. The time of a search hardly depends on their number."""

    def __init__(self, terms: Sequence[Term], tokenize: Tokenizer, grammar: Grammar) -> None:
        self._tokenize, self._grammar = tokenize, grammar
        self.signature = f"matching:1:{tokenize.signature}"
        self._terms: dict[Keys, list[Term]] = {}
        for term in terms:
            self._terms.setdefault(tokenize.keys(term.source), []).append(term)
        self._openings = {keys[:n] for keys in self._terms for n in range(1, len(keys))}
        self._forms = Forms(key for keys in self._terms for key in keys)

    @classmethod
    def of(cls, context: Context, grammar: Grammar) -> Self:
        """The matcher for the run's dictionary, built once. Raises Unavailable without one."""
        terms, tokenize = context.dictionary(), Tokenizer(context.source)
        built: dict[object, Self] = context.shared.setdefault(__name__, {})
        if (found := built.get(key := (terms, tokenize.signature, grammar.signature))) is None:
            found = built[key] = cls(terms, tokenize, grammar)
        return found

    def find(self, text: str) -> list[Match]:
        """Matches that do not overlap, in order. The longest wins, then the least changed."""
        tokens = self._tokenize(text)
        found = [each for first in range(len(tokens)) for each in self._from(tokens, first)]
        free = [True] * len(tokens)
        matches = []
        for first, end, _, keys in sorted(found, key=lambda f: (f[0] - f[1], f[2], f[0])):
            start, stop = tokens[first].start, tokens[end - 1].end
            if all(free[first:end]) and (term := self._term(keys, text[start:stop])):
                free[first:end] = [False] * (end - first)
                kind = self._kind(tokens[first:end], keys)
                matches.append(Match(term, text[start:stop], start, stop, kind))
        for at, token in enumerate(tokens):
            is_name = at > 0 and text[token.start].isupper()
            is_whole = self._grammar.lemma(token.key) and not self._grammar.joins_compounds
            if free[at] and not (is_name or is_whole) and token.end - token.start <= LONGEST_WORD:
                matches += self._parts(text, token)
        return sorted(matches, key=lambda match: match.start)

    def _kind(self, tokens: Sequence[Token], keys: Keys) -> Kind:
        changed = [token.key for token, key in zip(tokens, keys, strict=True) if token.key != key]
        if not changed:
            return "exact"
        return "lemma" if all(map(self._grammar.lemma, changed)) else "guess"

    def _bases(self, word: str) -> list[tuple[int, str]]:
        """Only a word whose lemma is not known is guessed at."""
        if lemma := self._grammar.lemma(word):
            return [(0, word), (1, lemma)] if lemma != word else [(0, word)]
        return self._forms.bases(word)

    def _from(self, tokens: Sequence[Token], first: int) -> Iterator[tuple[int, int, int, Keys]]:
        paths: list[tuple[int, Keys]] = [(0, ())]
        end = first
        while paths and end < len(tokens):
            bases = self._bases(tokens[end].key)
            paths = [(cost + more, (*keys, base)) for cost, keys in paths for more, base in bases]
            end += 1
            yield from ((first, end, cost, keys) for cost, keys in paths if keys in self._terms)
            paths = [path for path in paths if path[1] in self._openings]

    def _term(self, keys: Keys, written: str) -> Term | None:
        """Of headwords that differ in case, the closest. `US` is never `us`."""
        fitting = [
            term
            for term in self._terms.get(keys, ())
            if not (len(term.source) > 1 and term.source.isupper() and written.islower())
        ]
        return min(
            fitting,
            key=lambda t: (t.source != written, t.source[0] != written[0], not t.required),
            default=None,
        )

    def _parts(self, text: str, token: Token) -> list[Match]:
        """The two halves of a compound, or else the stem after a prefix."""

        def part(start: int, end: int, inflected: bool) -> Match | None:
            written = text[start:end]
            key = "".join(self._tokenize.keys(written))
            for cost, base in self._bases(key):
                if (inflected or not cost) and (term := self._term((base,), written)):
                    return Match(term, written, start, end, "part")
            return None

        after_prefix: list[Match] = []
        for cut in range(token.start + 1, token.end - PART + 1):
            tail = part(cut, token.end, inflected=True)
            if not tail or len(tail.term.source) < PART:
                continue
            for end in cut, cut - 1:  # a letter may link the halves
                if end - token.start >= PART and (head := part(token.start, end, inflected=False)):
                    return [head, tail]
            is_bound = tail.term.source.startswith("-") or text[cut - 1] in "'’"
            # With both ends free to vary, too many words would hold another.
            is_long = len(tail.term.source) > PART and part(cut, token.end, inflected=False)
            if is_bound or (cut - token.start <= PREFIX and is_long):
                after_prefix.append(tail)
        return [] if self._grammar.lemma(token.key) else after_prefix[:1]
