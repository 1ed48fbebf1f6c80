"""Morphological accuracy: the reference's lemmas, with the reference's features.

Words are paired for the greatest total credit. One spelling earns 1, even if the analyser rejects
it. One lemma earns 1/2 + 1/2 * (tags in both / tags in either), for the closest two analyses.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from mt_eval_fst_gate.analyser import is_number
from mt_eval_fst_gate.matching import best_pairs
from mt_eval_fst_gate.tags import is_doubtful, parse
from mt_eval_fst_gate.words import Words, analysed, check_fit, share
from mt_eval_harness.context import Context
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.language import Spelling
from mt_eval_harness.metrics import Details, Segment
from mt_eval_harness.morphology import Analysis, Word

_LISTED = 50
# Semantic classes, usage notes and spelling variants say nothing of a word's form.
_NO_FEATURE = re.compile(r"(Sem|Use)/.*|(sem|use)_.*|v\d+")

Tags = tuple[str, ...]


class Unit(NamedTuple):
    """A word as it is compared."""

    spelling: str
    readings: tuple[tuple[str, Tags], ...]
    lemmas: frozenset[str]


class Match(NamedTuple):
    credit: float
    wanted: Tags = ()
    given: Tags = ()
    words: tuple[str, ...] = ()
    """The reference's and the output's, where they are spelt differently."""


class Result(NamedTuple):
    earned: float
    possible: int
    matches: Sequence[Match] = ()


class Accuracy:
    """Lemmas and grammatical features that the output shares with the reference, 0 to 1.

    A row is twice the credit of the matched words, and the number of words on both sides.
    """

    label = "Morphological acc."
    explanation = (
        "How many of the reference's words are there in the right grammatical form, from 0 to 1."
    )
    vectorized = True
    sends_to = ()
    score = staticmethod(share)

    def __init__(self, context: Context) -> None:
        self._context = context
        self._analyser = context.analyser()
        if not self._analyser.gives_lemmas:
            raise Unavailable("the analyser is a spell checker, which gives no lemmas or features")
        self._parse = getattr(self._analyser, "parse", parse)
        self._spelling = context.target.spelling if context.target else Spelling()
        self._units: dict[tuple[str, bool], Unit] = {}

    def signature(self, segments: Sequence[Segment]) -> str:
        gold = any(segment.extra.get("analyses") for segment in segments)
        return f"{self._analyser.signature}|lemma:0.5|tags:jaccard|gold:{'yes' if gold else 'no'}"

    def rows(self, segments: Sequence[Segment]) -> list[tuple[float, int]]:
        return [(result.earned, result.possible) for result in self._results(segments)]

    def details(self, segments: Sequence[Segment]) -> Details:
        found = list(analysed(self._analyser, segments))
        check_fit(found, self._context)
        unfit = [
            segment
            for segment, (_, words) in zip(segments, found, strict=True)
            if segment.extra.get("analyses") and words and self._gold(segment, words[0]) is None
        ]
        if unfit:
            self._context.warn(
                "gold-analyses-unused",
                f"In {len(unfit)} of the entries, `analyses` does not hold one analysis or list of "
                "analyses for each word of the first reference, so the analyser's were used. "
                f"The first has the source {unfit[0].source[:40]!r}.",
            )
        wrong = [
            [(*pair, *m.words) for m in result.matches for pair in _differences(m.wanted, m.given)]
            for result in self._results(segments)
        ]
        errors = Counter(error[:2] for entry in wrong for error in entry)
        commonest = sorted(errors.items(), key=lambda item: (-item[1], str(item[0])))[:_LISTED]
        features = [{"wanted": w, "given": g, "count": n} for (w, g), n in commonest]
        return Details(summary={"features": features}, entries=wrong)

    def _results(self, segments: Sequence[Segment]) -> Iterator[Result]:
        found = analysed(self._analyser, segments)
        for segment, (output, references) in zip(segments, found, strict=True):
            if segment.predicted in segment.references and not output:  # only punctuation
                yield Result(1, 1)
                continue
            given = [self._analysed(word, wanted=False) for word in output]
            choices = [[self._analysed(word, wanted=True) for word in r] for r in references]
            if choices and (gold := self._gold(segment, references[0])):
                choices[0] = gold
            results = [_compare(wanted, given) for wanted in choices or [[]]]
            yield max(
                results, key=lambda result: (result.earned / result.possible, result.possible)
            )

    def _analysed(self, word: Word, wanted: bool) -> Unit:
        if (key := (word.text, wanted)) not in self._units:
            analyses = [a for a in word.analyses if a.strict] or word.analyses
            self._units[key] = self._unit(word, () if is_number(word.text) else analyses, wanted)
        return self._units[key]

    def _unit(self, word: Word, analyses: Iterable[Analysis], wanted: bool) -> Unit:
        """A mark of error counts against an output, but is never asked of one."""
        readings = set()
        for analysis in analyses:
            tags = [t for t in analysis.tags if not (wanted and is_doubtful(t))]
            features = dict.fromkeys(tag for tag in tags if not _NO_FEATURE.fullmatch(tag))
            if analysis.lemma:
                readings.add((self._fold(analysis.lemma), tuple(features)))
        lemmas = frozenset(lemma for lemma, _ in readings)
        return Unit(self._fold(word.text), tuple(sorted(readings)), lemmas)

    def _fold(self, text: str) -> str:
        return " ".join(self._spelling.fold(text).casefold().split())

    def _gold(self, segment: Segment, words: Words) -> list[Unit] | None:
        """The corpus's analyses of these words, if it has them in a form that fits."""
        field = segment.extra.get("analyses")
        items = field.split() if isinstance(field, str) else field
        if not isinstance(items, list | tuple) or len(items) != len(words):
            return None
        lists = [item if isinstance(item, list | tuple) else [item] for item in items]
        if not all(isinstance(text, str) for texts in lists for text in texts):
            return None
        return [
            self._unit(word, map(self._parse, texts), wanted=True)
            for word, texts in zip(words, lists, strict=True)
        ]


def _compare(wanted: list[Unit], given: list[Unit]) -> Result:
    # Sorted, so that word order cannot even decide a tie.
    wanted, given = (sorted(units, key=lambda unit: unit[:2]) for units in (wanted, given))
    table = [[_match(one, other) for other in given] for one in wanted]
    pairs = best_pairs([[match.credit for match in row] for row in table])
    matches = [table[row][column] for row, column in pairs]
    earned = 2 * math.fsum(match.credit for match in matches)
    return Result(earned, max(1, len(wanted) + len(given)), matches)


_SAME, _UNLIKE = Match(1), Match(0)


def _match(wanted: Unit, given: Unit) -> Match:
    if wanted.spelling == given.spelling:
        return _SAME
    if wanted.lemmas.isdisjoint(given.lemmas):
        return _UNLIKE
    words = wanted.spelling, given.spelling
    return max(
        Match((1 + _overlap(tags, other_tags)) / 2, tags, other_tags, words)
        for lemma, tags in wanted.readings
        for other, other_tags in given.readings
        if lemma == other
    )


def _overlap(one: Tags, other: Tags) -> float:
    return len({*one} & {*other}) / len({*one, *other}) if one or other else 1


def _differences(wanted: Tags, given: Tags) -> Iterator[tuple[str | None, str | None]]:
    """Tags that stand in the same place are paired. None is a tag left out or added."""
    if wanted != given:
        for _, a, b, c, d in SequenceMatcher(None, wanted, given).get_opcodes():
            lost = [tag for tag in wanted[a:b] if tag not in given]
            yield from zip_longest(lost, [tag for tag in given[c:d] if tag not in wanted])
