"""Choose among candidates by expected overlap with the true translation (minimum Bayes risk).

The likeliest inflection of a word is seldom the right one. The candidate that shares most with
all the others at least has the right stem.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mt_eval_learned_lexicon.candidates import Span
from mt_eval_learned_lexicon.language import EDGE, LanguageModel
from mt_eval_learned_lexicon.overlap import Overlap
from mt_eval_learned_lexicon.phrases import Phrase

SWEEPS = 2
# Only a span's likeliest candidates can be chosen, which keeps unrelated common words out.
CHOICES = 6
FLOOR = 0.1
CONFIDENCE = 1.3  # makes up for the candidates that were pruned
UNEXPLAINED = 0.6  # share of a translation's words that no candidate predicts
# Rewards and costs, in matched letter n-grams.
LIKELY = 6.0
FLUENT = 6.0
LETTER_COST = 0.7
LENGTH_COST = 4.0
WORDS_COST = 20.0


class Length(NamedTuple):
    """The size of a translation."""

    letters: float
    words: float


class Choice(NamedTuple):
    """The translation chosen for source words `start` to `end`."""

    start: int
    end: int
    phrase: Phrase


def choose(spans: Sequence[Span], length: Length, language: LanguageModel) -> list[Choice]:
    """Translate spans that do not overlap, in source order, to about the given `length`.

    `spans` must come shortest first. If there are any, at least one is translated.
    """
    if not spans:
        return []
    search = _Search(spans, length, language)
    size = max(span.end for span in spans)
    for sweep in range(SWEEPS):
        for index, span in enumerate(spans):
            # Until every word has had a turn, those still to come keep their share of the length.
            first_turn = sweep == 0 and span.end - span.start == 1
            search.improve(index, reserved=1 - span.end / size if first_turn else 0)
    return [search.choices[c] for c in search.chosen]


class _Search:
    """Hill climbing, one span at a time. Candidates are known by their index in `choices`."""

    def __init__(self, spans: Sequence[Span], length: Length, language: LanguageModel) -> None:
        self._spans, self._length, self._language = spans, length, language
        self.choices: list[Choice] = []
        self.chosen: list[int] = []
        self._options: list[range] = []
        self._rewards: list[float] = []
        chances = []
        for span in spans:
            ranked = sorted(span.candidates.items(), key=lambda item: -item[1])
            likely = sum(chance >= FLOOR * ranked[0][1] for _, chance in ranked[:CHOICES])
            self._options.append(range(len(self.choices), len(self.choices) + likely))
            for phrase, chance in ranked:
                self.choices.append(Choice(span.start, span.end, phrase))
                self._rewards.append(LIKELY * chance * (span.end - span.start))
                chances.append(CONFIDENCE * span.weight * chance)
        self._phrases = [choice.phrase for choice in self.choices]
        self._letters = [len("".join(phrase)) for phrase in self._phrases]
        self._overlap = Overlap(
            self._phrases, chances, language.gram_rates, UNEXPLAINED * length.words
        )

    def improve(self, index: int, reserved: float) -> None:
        """Replace what covers a span with one of its candidates, or nothing, if that is better."""
        span, options = self._spans[index], self._options[index]
        left = [c for c in self.chosen if self.choices[c].end <= span.start]
        right = [c for c in self.chosen if self.choices[c].start >= span.end]
        current = self.chosen[len(left) : len(self.chosen) - len(right)]
        before = self._phrases[left[-1]][-1] if left else EDGE
        after = self._phrases[right[0]][0] if right else EDGE
        letters = reserved * self._length.letters + sum(self._letters[c] for c in left + right)
        words = reserved * self._length.words + sum(len(self._phrases[c]) for c in left + right)

        def score(move: tuple[list[int], float]) -> float:
            picks, gain = move
            keys: Phrase = ()
            for c in picks:
                keys += self._phrases[c]
                gain += self._rewards[c]
            gain += FLUENT * self._language.fluency((before, *keys, after))
            return gain - self._cost(letters + len("".join(keys)), words + len(keys))

        held = 0.0
        for c in current:
            self._overlap.use(c, -1)
            held += self._overlap.gains(range(c, c + 1))[0]
        moves = [([c], gain) for c, gain in zip(options, self._overlap.gains(options), strict=True)]
        if not span.required:
            if current:
                moves.append((current, held))
            if left or right:
                moves.append(([], 0.0))
        best, _ = max(moves, key=score)
        for c in best:
            self._overlap.use(c, 1)
        self.chosen = left + best + right

    def _cost(self, letters: float, words: float) -> float:
        """Overlap alone would reward padding, so going past the expected length costs."""
        expected = self._length
        return (
            LETTER_COST * letters
            + LENGTH_COST * max(0, letters - expected.letters) ** 2 / (expected.letters + 10)
            + WORDS_COST * max(0, words - expected.words) ** 2 / (expected.words + 2)
        )
