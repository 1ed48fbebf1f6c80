"""What can be seen on the surface of an output. Each feature is from 0 to 1, and 1 is no fault.

Every one depends on the output. The source's length, for one, predicts ratings too, but is the
same for all systems and so cannot rank them. Being long enough is left out because padding buys it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt

from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import extractOne

from mt_eval_harness.text import UNSPACED_CLASS, one_apostrophe, pattern, words

_ACCENTS = re.compile("[\u0300-\u036f]")  # other scripts' vowel signs are letters
_ALIKE = 0.6  # of two words' letters
_HALF_MARKS = 4  # this many lost or added words halve their feature
_MOST_WORDS = 1000  # of a text, since words are compared each with each


class Text:
    def __init__(self, raw: str) -> None:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", one_apostrophe(raw).casefold()))
        spaced = pattern(f"([{UNSPACED_CLASS}])").sub(r" \1 ", plain)
        self.words = (words(spaced) or spaced.split())[:_MOST_WORDS]
        self.letters = "".join(self.words)
        self.signs = "".join(raw.split())
        self.punctuation = Counter(c for c in raw if unicodedata.category(c).startswith("P"))

    def pieces(self) -> list[str]:
        """Each word's runs of four letters, counting its two edges."""
        return [piece for word in self.words for piece in _runs(f" {word} ", 4) or [word]]


class Features:
    """`references` are the whole corpus's, which show what the language looks like."""

    def __init__(self, references: Iterable[str]) -> None:
        texts = list(map(Text, references))
        self._words = {word for text in texts for word in text.words}
        self._pieces = {piece for text in texts for piece in text.pieces()}

    def of(self, source: str, reference: str, output: str) -> dict[str, float]:
        given, wanted = Text(output), Text(reference)
        return {
            **_likeness(given, wanted),
            **_repetition(given, wanted),
            **_use_of_source(given, wanted, Text(source)),
            "known_words": _known(given.words, self._words, wanted.words),
            "known_pieces": _known(given.pieces(), self._pieces, wanted.pieces()),
        }


def _likeness(given: Text, wanted: Text) -> dict[str, float]:
    in_order = [" ".join(sorted(text.words)) for text in (given, wanted)]
    both = given.punctuation.total() + wanted.punctuation.total()
    return {
        "trigram_precision": sqrt(_found(_runs(given.letters, 3), _runs(wanted.letters, 3))),
        "trigram_recall": sqrt(_found(_runs(wanted.letters, 3), _runs(given.letters, 3))),
        "exact_trigram_recall": _found(_runs(wanted.signs, 3), _runs(given.signs, 3)),
        "word_recall": sqrt(_found(wanted.words, given.words)),
        "edits": Levenshtein.normalized_similarity(given.letters, wanted.letters),
        "subsequence": Indel.normalized_similarity(given.letters, wanted.letters),
        "sorted_words": Indel.normalized_similarity(*in_order),
        "punctuation": (2 * (given.punctuation & wanted.punctuation).total() + 1) / (both + 1),
        "lost_words": 1 / (1 + _unmatched(wanted.words, given.words) / _HALF_MARKS),
        "added_words": 1 / (1 + _unmatched(given.words, wanted.words) / _HALF_MARKS),
    }


def _repetition(given: Text, wanted: Text) -> dict[str, float]:
    runs = [_runs(text.letters, 5) for text in (given, wanted)]
    return {
        "repeated_words": 1 - max(0, _repeated(given.words) - _repeated(wanted.words)),
        "repeated_letters": 1 - max(0, _repeated(runs[0]) - _repeated(runs[1])),
    }


def _use_of_source(given: Text, wanted: Text, source: Text) -> dict[str, float]:
    names, foreign = {*source.words} & {*wanted.words}, {*source.words} - {*wanted.words}
    copied = sum(len(word) for word in given.words if word in foreign) / max(1, len(given.letters))
    # Between close languages, a word of the source is often a fair translation.
    distance = 1 - _found(_runs(source.letters, 4), _runs(wanted.letters, 4))
    return {
        "names_kept": sum(name in given.letters for name in names) / len(names) if names else 1,
        "untranslated": 1 - copied * distance**4,
    }


def _runs(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def _found(items: Sequence[str], among: Sequence[str]) -> float:
    """The share of the items that are matched, one to one."""
    return (Counter(items) & Counter(among)).total() / len(items) if items else float(not among)


def _known(items: Sequence[str], known: set[str], own: Sequence[str]) -> float:
    return sum(item in known or item in own for item in items) / max(1, len(items))


def _unmatched(items: Sequence[str], among: Sequence[str]) -> int:
    scorer = Indel.normalized_similarity
    return sum(not extractOne(item, among, scorer=scorer, score_cutoff=_ALIKE) for item in items)


def _repeated(items: Sequence[str]) -> float:
    return 1 - len(set(items)) / len(items) if items else 0
