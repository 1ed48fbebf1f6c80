"""Choose among candidates by expected overlap with the true translation (minimum Bayes risk).

The likeliest inflection of a word is seldom the right one. The candidate that shares most with
all the others at least has the right stem.
"""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from mt_eval_learned_lexicon.candidates import Span
from mt_eval_learned_lexicon.language import EDGE, LanguageModel
from mt_eval_learned_lexicon.overlap import Overlap
from mt_eval_learned_lexicon.phrases import Phrase

SWEEPS = 2
# Only a span's likeliest candidates can be chosen, which keeps unrelated common words out.
CHOICES = 6
FLOOR = 0.2
KNOWN_FLOOR, SURE_FLOOR = 0.35, 0.9
STEM = 4
IDIOM = 0.5  # a phrase that is this sure need not translate its words one by one
KEEP = 1000.0  # for each known word that is translated, so that none is left out
CONFIDENCE = 1.6  # makes up for the candidates that were pruned
UNEXPLAINED = 0.6  # share of a translation's words that no candidate predicts
# Rewards and costs, in matched letter n-grams.
LIKELY = 30.0
FLUENT = 15.0
LETTER_COST = 0.8
LENGTH_COST = 3.0
WORDS_COST = 24.0


_chance = itemgetter(1)


class Length(NamedTuple):
    """The size of a translation."""

    letters: float
    words: float

    def part(self, share: float) -> "Length":
        return Length(self.letters * share, self.words * share)


class Choice(NamedTuple):
    """The translation chosen for source words `start` to `end`."""

    start: int
    end: int
    phrase: Phrase

    def moved(self, words: int) -> "Choice":
        return Choice(self.start + words, self.end + words, self.phrase)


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
        """Only of the candidates that can be chosen. The others still shape what is expected."""
        self.chosen: list[int] = []
        self._options: list[range] = []
        self._rewards: list[float] = []
        chances: dict[Phrase, float] = {}
        ranked = [sorted(span.candidates.items(), key=_chance, reverse=True) for span in spans]
        likeliest = list(map(_likeliest, spans, ranked))
        known = {
            span.start: {phrase[0][:STEM] for phrase in own}
            for span, own in zip(spans, likeliest, strict=True)
            if span.is_known
        }
        for span, candidates, likely in zip(spans, ranked, likeliest, strict=True):
            first, size = len(self.choices), span.end - span.start
            self._options.append(range(first, first + len(likely)))
            own = [known[word] for word in range(span.start, span.end) if word in known]
            for phrase, chance in candidates[: len(likely)]:
                self.choices.append(Choice(span.start, span.end, phrase))
                is_idiom = size > 1 and span.weight * chance >= IDIOM
                # A translation is kept in any form, and even inside a longer word.
                has = " ".join(phrase).__contains__
                kept = sum(is_idiom or any(map(has, stems)) for stems in own)
                self._rewards.append(KEEP * kept + LIKELY * chance * size)
            weight = CONFIDENCE * span.weight
            for phrase, chance in candidates:
                chances[phrase] = chances.get(phrase, 0) + weight * chance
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
        rest = left + right
        letters = reserved * self._length.letters + sum(map(self._letters.__getitem__, rest))
        words = reserved * self._length.words + sum(map(len, map(self._phrases.__getitem__, rest)))

        def score(move: tuple[list[int], float]) -> float:
            picks, gain = move
            keys: Phrase = ()
            for c in picks:
                keys += self._phrases[c]
                gain += self._rewards[c]
            gain += FLUENT * self._language.fluency((before, *keys, after))
            return gain - self._cost(letters + len("".join(keys)), words + len(keys))

        held, is_option = 0.0, len(current) == 1 and current[0] in options
        for c in current:
            self._overlap.use(c, -1)
            held += 0 if is_option else self._overlap.gains(range(c, c + 1))[0]
        moves = [([c], gain) for c, gain in zip(options, self._overlap.gains(options), strict=True)]
        if not span.required:
            if current and not is_option:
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


def _likeliest(span: Span, ranked: Sequence[tuple[Phrase, float]]) -> list[Phrase]:
    """The surer a known word's first translation is, the less may another stand in for it."""
    first, best = ranked[0]
    floor = min(max(KNOWN_FLOOR, SURE_FLOOR * best), 1) if span.is_known else FLOOR
    return [
        phrase
        for phrase, chance in ranked[:CHOICES]
        if chance >= (FLOOR if first[0] in phrase else floor) * best
    ]
