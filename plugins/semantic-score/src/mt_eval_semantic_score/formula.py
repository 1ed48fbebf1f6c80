"""How much of a reference's meaning an output keeps.

The two texts' words are paired one to one, in any order, best first (see `pairing`). A word weighs
its letters, since short words tend to be grammar, unless the analyser knows its class (see
`reading`). A pair shares its credit times the mean weight of its two words. The overlap is
shared / (output + reference - shared), so left-out and added words both cost, and a changed word
counts as both. The score is the overlap times three factors:

- (1 + k) / 2, where k is the share of the names and numbers that the output gets right;
- 1/2 if the analyser finds a negation in only one of the texts;
- 1 - u ** 2, where u is the share of the output's weight that is copied from the source.

For "Maria compró ayer 3 caballo en el pueblo" (38) against "Ayer Maria compró 3 caballos en el
mercado" (40), identical words share 25 and "caballo" 0.95 * 7.5, which makes 0.70.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mt_eval_harness.metrics import Segment
from mt_eval_semantic_score.pairing import MOST_WORDS, Block, Glosses, pair
from mt_eval_semantic_score.reading import Reader, Text, is_number


class Comparison(NamedTuple):
    """An output against one of its references."""

    segment: int
    output: str
    reference: str
    overlap: float
    """The share of the words of both texts that they have in common."""
    faithfulness: float
    """What is left after wrong names, numbers or negation, and after untranslated words."""


def compare(segments: Sequence[Segment], reader: Reader, glosses: Glosses) -> list[Comparison]:
    texts = iter(reader.read([t for s in segments for t in (s.predicted, *s.references)]))
    tallies: list[_Tally] = []
    for number, segment in enumerate(segments):
        output, source = next(texts), set(reader.words(segment.source))
        for _ in segment.references:
            reference = next(texts)
            names = reader.names(reference, source)
            tallies.append(_Tally(number, output, reference, source, names))
    owned = [(tally, block) for tally in tallies for block in tally.blocks()]
    for place, given, wanted, credit in pair([block for _, block in owned], glosses):
        owned[place][0].add(given, wanted, credit)
    return [tally.result() for tally in tallies]


class _Tally:
    """Starts from the identical words, and is then told of the other pairs."""

    def __init__(
        self, segment: int, output: Text, reference: Text, source: set[str], names: set[str]
    ) -> None:
        self._segment, self._output, self._reference = segment, output, reference
        self._source, self._names = source, names
        self._given, self._wanted = _unmatched(output.words, reference.words)
        self._total = output.weight(output.words) + reference.weight(reference.words)
        self._shared = self._total - output.weight(self._given) - reference.weight(self._wanted)
        self._shared_softly, self._names_kept = 0.0, 0

    def blocks(self) -> list[Block]:
        given, wanted = self._given, self._wanted
        parts = [(given, wanted)]
        if (count := math.ceil(max(len(given), len(wanted)) / MOST_WORDS)) > 1:
            parts = [(_part(given, n, count), _part(wanted, n, count)) for n in range(count)]
        texts, names = (self._output, self._reference), self._names.intersection(wanted)
        # Sorted, so that ties between pairs are not settled by word order.
        return [Block(*texts, sorted(g), sorted(w), names) for g, w in parts if g and w]

    def add(self, given: str, wanted: str, credit: float) -> None:
        weight = self._output.weight((given,)) + self._reference.weight((wanted,))
        self._shared_softly += credit * weight
        self._names_kept += wanted in self._names

    def result(self) -> Comparison:
        shared = self._shared + self._shared_softly
        overlap = shared / (2 * self._total - shared) if shared else 0.0
        faithfulness = (1 + self._facts_kept()) / 2 * (1 - self._untranslated() ** 2)
        if self._output.negated != self._reference.negated:
            faithfulness /= 2
        texts = self._output.raw, self._reference.raw
        return Comparison(self._segment, *texts, overlap, faithfulness)

    def _facts_kept(self) -> float:
        """The share that is right, of the reference's names and the numbers of both texts."""
        wanted, is_name = self._reference.words, self._names.__contains__
        facts = wrong = 0
        if self._names:
            facts = sum(map(is_name, wanted))
            wrong = sum(map(is_name, self._wanted)) - self._names_kept
        # Where only one text has digits, the other may have the same number in words.
        if self._output.has_number and self._reference.has_number:
            added = sum(map(is_number, self._given))
            facts += added + sum(map(is_number, wanted))
            wrong += added + sum(map(is_number, self._wanted))
        return 1 - wrong / facts if facts else 1.0

    def _untranslated(self) -> float:
        """The share of the output left as in the source, apart from what is right to leave."""
        if self._source.isdisjoint(self._given):
            return 0.0
        fair = self._source.intersection(self._reference.words)
        rest = [word for word in self._output.words if word not in fair]
        copied = self._output.weight(word for word in rest if word in self._source)
        return copied / self._output.weight(rest) if rest else 0.0


def _unmatched(given: Sequence[str], wanted: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each list without the words that an identical word in the other accounts for."""
    spare = dict.fromkeys(wanted, 0)
    for word in wanted:
        spare[word] += 1
    extra = []
    for word in given:
        if spare.get(word):
            spare[word] -= 1
        else:
            extra.append(word)
    left: list[str] = []
    for word, times in spare.items():
        left += (word,) * times
    return extra, left


def _part(words: list[str], number: int, count: int) -> list[str]:
    return words[len(words) * number // count : len(words) * (number + 1) // count]
