"""Valid forms close to a rejected word. The analyser has the last word on each."""

import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import attrs

from mt_eval_fst_gate.analyser import FstAnalyser
from mt_eval_fst_gate.search import EDIT, SLIP, SWAP, base
from mt_eval_fst_gate.tags import is_doubtful
from mt_eval_harness.language import Spelling
from mt_eval_harness.morphology import Analyser, Word
from mt_eval_harness.text import main_script, nfc

_LONGEST_WORD = 60
_MOST_TRIED = 400
_LONG = 7  # in a shorter word, two edits make another word altogether

Candidates = list[tuple[str, int]]
"""Spellings with their costs, cheapest first."""


@attrs.frozen
class NearForm:
    text: str
    lemma: str
    tags: tuple[str, ...]
    cost: int
    rank: tuple[bool, int, float]
    """The lowest is the likeliest."""
    glosses: tuple[str, ...] = ()


class NearForms:
    """Not for use from two threads at once."""

    def __init__(self, analyser: Analyser, spelling: Spelling) -> None:
        self._analyser, self._spelling = analyser, spelling
        self._known: dict[tuple[str, str], list[NearForm]] = {}

    def of(self, words: Sequence[tuple[Word, str]]) -> list[list[NearForm]]:
        """For each word with the text that it stands in: best first, in the word's case."""
        keys = [(word.text, self._letters(text)) for word, text in words]
        new = {
            key: word
            for key, (word, _) in zip(keys, words, strict=True)
            if key not in self._known and len(word.text) <= _LONGEST_WORD
        }
        if isinstance(self._analyser, FstAnalyser):
            found = self._searched(self._analyser, list(new.values()))
        else:
            found = [_one_edit_from(text, letters) for text, letters in new]
        costs = [_cased_as(word.text, own) for word, own in zip(new.values(), found, strict=True)]
        forms = list(dict.fromkeys(form for own in costs for form in own))
        analysed = dict(zip(forms, self._analyser.analyse(forms), strict=True))
        for (key, word), own in zip(new.items(), costs, strict=True):
            self._known[key] = _ranked(word, own, analysed)
        return [self._known.get(key, []) for key in keys]

    def _letters(self, text: str) -> str:
        """A text lends its letters if the analyser names none."""
        if isinstance(self._analyser, FstAnalyser):
            return ""
        return "".join(sorted(set(filter(str.isalpha, text.lower()))))

    def _searched(self, analyser: FstAnalyser, words: list[Word]) -> list[Candidates]:
        asked = [self._question(word, analyser.letters) for word in words]
        # The standard form of a known misspelling may be far off, but is often its lemma.
        return [
            [*found.items()]
            + [(a.lemma, limit) for a in word.analyses if a.lemma and a.lemma != word.text]
            for word, (_, limit), found in zip(words, asked, analyser.near(asked), strict=True)
        ]

    def _question(self, word: Word, letters: frozenset[str]) -> tuple[str, int]:
        """The word as the transducer would spell it, and the most that a near form may cost."""
        text = self._spelling.standard(word.text)
        text = text.capitalize() if text[0].isupper() else text.lower()
        if any(map(unicodedata.combining, letters)):
            text = "".join(
                c if c.lower() in letters else unicodedata.normalize("NFD", c) for c in text
            )
        far = len(text) >= _LONG or word.analyses
        return text, 2 * EDIT if far else EDIT + SLIP if len(text) > 2 else SWAP


def _one_edit_from(word: str, letters: str) -> Candidates:
    edits = sorted(set(_edits(nfc(word).lower(), letters)))
    return [(form, cost) for cost, form in edits[:_MOST_TRIED] if form]


def _cased_as(word: str, candidates: Candidates) -> dict[str, int]:
    """Those in the word's script, in its case."""
    costs: dict[str, int] = {}
    script = main_script([word])
    for form, cost in candidates:
        if main_script([form]) == script:
            costs.setdefault(_cased(nfc(form), word), cost)
    return costs


def _ranked(
    word: Word, costs: dict[str, int], analysed: dict[str, Sequence[Word]]
) -> list[NearForm]:
    meant, forms = _readings(word), []
    for form, cost in costs.items():
        found = analysed[form]
        if len(found) == 1 and found[0].text == form and found[0].accepted:
            strict = [analysis for analysis in found[0].analyses if analysis.strict]
            # Free compounding makes a valid word of almost anything.
            best = min(strict, key=lambda a: ((a.lemma, a.tags) not in meant, a.lemma.count("#")))
            likeness = SequenceMatcher(None, word.text, form).ratio()
            rank = (best.lemma, best.tags) not in meant, cost + best.lemma.count("#"), -likeness
            forms.append(NearForm(form, best.lemma, best.tags, cost, rank))
    return sorted(forms, key=lambda form: (form.rank, form.text))


def _readings(word: Word) -> set[tuple[str, tuple[str, ...]]]:
    """What a known misspelling stands for."""
    return {(a.lemma, tuple(t for t in a.tags if not is_doubtful(t))) for a in word.analyses}


def _cased(form: str, like: str) -> str:
    if like.isupper() and len(like) > 1:
        return form.upper()
    return form[0].upper() + form[1:] if like[0].isupper() else form


def _edits(word: str, letters: str) -> Iterator[tuple[int, str]]:
    for at in range(len(word) + 1):
        head, here, tail = word[:at], word[at : at + 1], word[at + 1 :]
        yield from ((EDIT, head + letter + here + tail) for letter in letters)
        if here:
            yield SLIP, head + here * 2 + tail
            yield SLIP if head.endswith(here) else EDIT, head + tail
            yield SWAP, head + tail[:1] + here + tail[1:]
            for letter in {*letters, unicodedata.normalize("NFD", here)[0]}:
                yield SLIP if base(letter) == base(here) else EDIT, head + letter + tail
