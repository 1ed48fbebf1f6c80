"""Turning a text into the words that are compared, with whatever is known of each."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import attrs

from mt_eval_harness.dictionary import Term
from mt_eval_harness.language import Spelling
from mt_eval_harness.morphology import Analyser, Analysis, Word
from mt_eval_harness.text import UNSPACED_CLASS, nfc, pattern, words

CONTENT_WEIGHT = 6  # in letters, which is how a word without an analysis is weighed
FUNCTION_WEIGHT = 1

# Apertium's and GiellaLT's names, in lower case.
_FUNCTION_TAGS = frozenset(
    {"det", "art", "prn", "pron", "pr", "po", "post", "adp", "cnjcoo", "cnjsub", "cnjadv"}
    | {"cc", "cs", "pcle", "part", "cop", "aux", "vaux", "vbser", "vbhaver"}
)
_OPEN_TAGS = frozenset({"n", "v", "vblex", "a", "adj"})
_FACT_TAGS = frozenset({"np", "prop", "num"})

_UNSPACED = f"[{UNSPACED_CLASS}]"
_FIRST_UNSPACED = "\u0e00"  # Thai
_THOUSANDS = re.compile(r"[1-9](?<![\d.,].)\d{0,2}(?:[,. \xa0\u202f]\d{3}(?!\d))+")
_NUMBER = re.compile(r"((?:^[-−])?\d+(?:[.,:]\d+)*)")
_DIGIT = re.compile(r"\d")
_THREE_DIGITS = re.compile(r"\d\d\d")


@attrs.frozen
class Reading:
    """What the analyser says of a word."""

    lemmas: frozenset[str]
    weight: int
    is_fact: bool
    """A name or a numeral."""
    negates: bool


_UNREAD: Mapping[str, Reading] = {}


class Text(NamedTuple):
    raw: str
    words: tuple[str, ...]
    """In standard spelling and lower case."""
    readings: Mapping[str, Reading]

    def weight(self, words: Iterable[str]) -> int:
        if not self.readings:
            return len("".join(words))
        known = self.readings
        return sum(known[word].weight if word in known else len(word) for word in words)

    @property
    def has_number(self) -> bool:
        return _DIGIT.search(self.raw) is not None

    @property
    def negated(self) -> bool:
        return bool(self.readings) and any(own.negates for own in self.readings.values())


class Reader:
    """It remembers each text, since the chance level pairs the same texts in another way."""

    def __init__(self, spelling: Spelling, analyser: Analyser | None = None) -> None:
        self._spelling = spelling
        self._analyser = analyser
        self._stops = "".join(sign for sign in ".,;:!?" if sign not in spelling.letters)
        self._texts: dict[str, Text] = {}
        self.words = cache(self._words)
        self._pieces = cache(self._cut)
        self._capitalised = cache(self._find_capitalised)
        self._reading = cache(self._interpret)

    def _words(self, text: str) -> tuple[str, ...]:
        if _THREE_DIGITS.search(text):
            text = _THOUSANDS.sub(_ungrouped, text)
        return tuple(chain.from_iterable(map(self._pieces, text.split())))

    def read(self, texts: Sequence[str]) -> list[Text]:
        new = [text for text in texts if text not in self._texts]
        if self._analyser is None:
            self._texts.update((text, Text(text, self._words(text), _UNREAD)) for text in new)
        elif new:
            analysed = map(self._analysed, new, self._analyser.analyse(new))
            self._texts.update(zip(new, analysed, strict=True))
        return [self._texts[text] for text in texts]

    def names(self, reference: Text, source: set[str]) -> set[str]:
        """Words with a capital that the start of a sentence does not explain, or in the source."""
        names = {w for w, is_sure in self._capitalised(reference.raw) if is_sure or w in source}
        if reference.readings:
            names.update(word for word, own in reference.readings.items() if own.is_fact)
        return names.intersection(reference.words) if names else names

    def _find_capitalised(self, text: str) -> list[tuple[str, bool]]:
        """Each word with a capital, and whether it stands inside a sentence."""
        parts, found = text.split(), []
        lower = list(map(str.islower, parts))
        has_case = any(lower)  # capitals on every word mark nothing
        for place in [place for place, is_lower in enumerate(lower) if not is_lower]:
            if capital := pattern(r"\p{Lu}\p{M}*\p{L}").search(parts[place]):
                inside = place > 0 and not capital.start() and _continues(parts[place - 1])
                for word in self._pieces(parts[place][capital.start() :])[:1]:
                    found.append((word, inside and has_case))
        return found

    def glosses(self, terms: Iterable[Term]) -> dict[str, set[str]]:
        """The source terms that each target translates."""
        glosses = defaultdict(set)
        for term in terms:
            for target in term.targets:
                glosses[self._key(target)].add(nfc(term.source.casefold()))
        return dict(glosses)

    def _key(self, text: str) -> str:
        return " ".join(self.words(text))

    def _cut(self, part: str) -> tuple[str, ...]:
        part = nfc(self._spelling.standard(part).casefold())
        bare = part.rstrip(self._stops)
        if bare.isalpha() and max(bare) < _FIRST_UNSPACED:
            return (bare,)
        pieces: list[str] = []
        for place, piece in enumerate(_NUMBER.split(part)):
            if place % 2:
                pieces.append(_number(piece))
            else:
                for word in words(re.sub("[-‐‑]", " ", piece), self._spelling.letters):
                    pieces += _unspaced(word)
        return tuple(pieces)

    def _analysed(self, text: str, found: Sequence[Word]) -> Text:
        """All that lies between analysed words is read as on the surface, numbers included."""
        forms: list[str] = []
        readings: dict[str, Reading] = {}
        done = 0
        for word in found:
            if word.analyses and not _DIGIT.search(word.text) and (form := self._key(word.text)):
                forms += *self._words(text[done : word.start]), form
                readings.setdefault(form, self._reading(word.analyses))
                done = word.end
        return Text(text, (*forms, *self._words(text[done:])), readings)

    def _interpret(self, analyses: tuple[Analysis, ...]) -> Reading:
        """Any of its lemmas may match, but a word's class is that of most of its analyses."""
        chosen = [analysis for analysis in analyses if analysis.strict] or analyses
        tags = [{tag.lower() for tag in analysis.tags} for analysis in chosen]
        function = sum(bool(t & _FUNCTION_TAGS and not t & _OPEN_TAGS) for t in tags)
        return Reading(
            lemmas=frozenset(filter(None, (self._key(analysis.lemma) for analysis in chosen))),
            weight=FUNCTION_WEIGHT if 2 * function > len(tags) else CONTENT_WEIGHT,
            is_fact=2 * sum(bool(t & _FACT_TAGS) for t in tags) > len(tags),
            negates=2 * sum("neg" in t for t in tags) >= len(tags),
        )


def _ungrouped(number: re.Match[str]) -> str:
    return "".join(_DIGIT.findall(number[0]))


class _Number(str):
    """A word that is a number."""


def _number(text: str) -> _Number:
    """In ASCII, and padded so that it weighs as much as a content word."""
    signs = {",": ".", "−": "-"}
    digits = "".join(str(unicodedata.decimal(sign, signs.get(sign, sign))) for sign in text)
    return _Number(f"{digits} ".ljust(CONTENT_WEIGHT))


def is_number(word: str) -> bool:
    return isinstance(word, _Number)


def _continues(part: str) -> bool:
    return part[-1] == "," or unicodedata.category(part[-1])[0] in "LMN"


def _unspaced(word: str) -> list[str]:
    """Where no space marks words, Han characters stand in for them, or else pairs of letters."""
    if max(word) < _FIRST_UNSPACED or not pattern(_UNSPACED).search(word):
        return [word]
    pieces: list[str] = []
    runs = pattern(
        rf"(\p{{sc=Hani}})|((?:(?!\p{{sc=Hani}}){_UNSPACED}ー?)+)|((?:(?!{_UNSPACED}).)+)"
    )
    for han, run, other in runs.findall(word):
        letters = pattern(r"\X").findall(run)
        pieces += list(map(str.__add__, letters, letters[1:])) or [han or run or other]
    return pieces
