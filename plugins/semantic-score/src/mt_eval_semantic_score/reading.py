"""Turning a text into the words that are compared, with whatever is known of each."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import attrs

from mt_eval_harness.dictionary import Term
from mt_eval_harness.language import Spelling
from mt_eval_harness.morphology import Analyser, Analysis, Word
from mt_eval_harness.text import UNSPACED_CLASS, nfc, pattern, words

CONTENT_WEIGHT = 6  # in letters, which is how a word without an analysis is weighed
FUNCTION_WEIGHT = 1
_CACHED = 100_000

# Apertium's and GiellaLT's names, in lower case.
_FUNCTION_TAGS = frozenset(
    {"det", "art", "prn", "pron", "pr", "po", "post", "adp", "cnjcoo", "cnjsub", "cnjadv"}
    | {"cc", "cs", "pcle", "part", "cop", "aux", "vaux", "vbser", "vbhaver"}
)
_OPEN_TAGS = frozenset({"n", "v", "vblex", "a", "adj"})
_FACT_TAGS = frozenset({"np", "prop", "num"})

_UNSPACED = f"[{UNSPACED_CLASS}]"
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


@attrs.frozen
class Text:
    raw: str
    words: list[str]
    """In standard spelling and lower case."""
    readings: Mapping[str, Reading] = attrs.field(factory=dict)

    def weight(self, words: Iterable[str]) -> int:
        if not self.readings:
            return sum(map(len, words))
        known = self.readings
        return sum(known[word].weight if word in known else len(word) for word in words)

    @property
    def has_number(self) -> bool:
        return _DIGIT.search(self.raw) is not None

    @property
    def negated(self) -> bool:
        return any(reading.negates for reading in self.readings.values())


class Reader:
    def __init__(self, spelling: Spelling, analyser: Analyser | None = None) -> None:
        self._spelling = spelling
        self._analyser = analyser
        self._pieces = lru_cache(_CACHED)(self._cut)
        self._reading = lru_cache(_CACHED)(self._interpret)

    def words(self, text: str) -> list[str]:
        if _THREE_DIGITS.search(text):
            text = _THOUSANDS.sub(_ungrouped, text)
        return list(chain.from_iterable(map(self._pieces, text.split())))

    def read(self, texts: Sequence[str]) -> list[Text]:
        if self._analyser is None:
            return [Text(text, self.words(text)) for text in texts]
        return list(map(self._analysed, texts, self._analyser.analyse(texts)))

    def names(self, reference: Text, source: set[str]) -> set[str]:
        """Words with a capital that the start of a sentence does not explain, or in the source."""
        names = {word for word, reading in reference.readings.items() if reading.is_fact}
        parts = reference.raw.split()
        lower = list(map(str.islower, parts))
        has_case = any(lower)  # capitals on every word mark nothing
        for place in (place for place, is_lower in enumerate(lower) if not is_lower):
            part = parts[place]
            if not (found := pattern(r"\p{Lu}\p{M}*\p{L}").search(part)):
                continue
            inside = place and not found.start() and _continues(parts[place - 1])
            for word in self._pieces(part[found.start() :])[:1]:
                if word in source or (inside and has_case):
                    names.add(word)
        return names.intersection(reference.words) if names else names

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
        if part.isascii() and part.isalpha():
            return (part,)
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
                forms += *self.words(text[done : word.start]), form
                readings.setdefault(form, self._reading(word.analyses))
                done = word.end
        return Text(text, forms + self.words(text[done:]), readings)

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
    if not pattern(_UNSPACED).search(word):
        return [word]
    pieces: list[str] = []
    runs = pattern(
        rf"(\p{{sc=Hani}})|((?:(?!\p{{sc=Hani}}){_UNSPACED}ー?)+)|((?:(?!{_UNSPACED}).)+)"
    )
    for han, run, other in runs.findall(word):
        letters = pattern(r"\X").findall(run)
        pieces += list(map(str.__add__, letters, letters[1:])) or [han or run or other]
    return pieces
