"""Valid forms close to a rejected word. The analyser has the last word on each."""

import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

from mt_eval_fst_gate.analyser import FstAnalyser
from mt_eval_fst_gate.search import EDIT, SLIP, SWAP, Search, base
from mt_eval_fst_gate.tags import is_doubtful
from mt_eval_harness.language import Spelling
from mt_eval_harness.morphology import Analyser, Word
from mt_eval_harness.text import main_script, nfc

_LONGEST_WORD = 60
_MOST_TRIED = 400
_LONG = 7  # in a shorter word, two edits make another word altogether


class NearForms:
    """Not for use from two threads at once."""

    def __init__(self, analyser: Analyser, spelling: Spelling, most: int) -> None:
        self._analyser, self._spelling, self._most = analyser, spelling, most
        self._search = Search(analyser.graph()) if isinstance(analyser, FstAnalyser) else None
        self._known: dict[tuple[str, str], list[str]] = {}

    def of(self, word: Word, text: str) -> list[str]:
        """Best first, in the word's case. `text` lends its letters if the analyser names none."""
        letters = "" if self._search else "".join(sorted(set(filter(str.isalpha, text.lower()))))
        if (key := (word.text, letters)) not in self._known:
            wanted = self._most and len(word.text) <= _LONGEST_WORD
            self._known[key] = self._ranked(word, letters)[: self._most] if wanted else []
        return self._known[key]

    def _ranked(self, word: Word, letters: str) -> list[str]:
        costs: dict[str, int] = {}
        script = main_script([word.text])
        for form, cost in self._candidates(word, letters):
            if main_script([form]) == script:
                costs.setdefault(_cased(nfc(form), word.text), cost)
        meant, ranks = _readings(word), {}
        for form, found in zip(costs, self._analyser.analyse(list(costs)), strict=True):
            if len(found) == 1 and found[0].text == form and found[0].accepted:
                strict = [analysis for analysis in found[0].analyses if analysis.strict]
                ranks[form] = (
                    meant.isdisjoint((a.lemma, a.tags) for a in strict),
                    # Free compounding makes a valid word of almost anything.
                    costs[form] + min(a.lemma.count("#") for a in strict),
                    -SequenceMatcher(None, word.text, form).ratio(),
                    form,
                )
        return sorted(ranks, key=ranks.__getitem__)

    def _candidates(self, word: Word, letters: str) -> Iterator[tuple[str, int]]:
        """Cheapest first."""
        if not self._search:
            edits = sorted(set(_edits(nfc(word.text).lower(), letters)))
            yield from ((form, cost) for cost, form in edits[:_MOST_TRIED] if form)
            return
        text = self._spelling.standard(word.text)
        text = text.capitalize() if text[0].isupper() else text.lower()
        if any(map(unicodedata.combining, self._search.letters)):
            known = self._search.letters
            text = "".join(
                c if c.lower() in known else unicodedata.normalize("NFD", c) for c in text
            )
        far = len(text) >= _LONG or word.analyses
        limit = 2 * EDIT if far else EDIT + SLIP if len(text) > 2 else SWAP
        yield from self._search.near(text, limit).items()
        # The standard form of a known misspelling may be far off, but is often its lemma.
        yield from ((a.lemma, limit) for a in word.analyses if a.lemma and a.lemma != word.text)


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
