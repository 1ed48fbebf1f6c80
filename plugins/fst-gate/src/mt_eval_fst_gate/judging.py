"""Which words of an output the gate holds against it, and what it offers in their place."""

from collections.abc import Sequence

import attrs

from mt_eval_fst_gate.analyser import is_number
from mt_eval_fst_gate.attempts import Attempt
from mt_eval_fst_gate.attested import Attested
from mt_eval_fst_gate.near import NearForm, NearForms
from mt_eval_fst_gate.search import SLIP
from mt_eval_fst_gate.source import Source, key
from mt_eval_harness.language import Spelling
from mt_eval_harness.morphology import Analyser, Word
from mt_eval_harness.text import nfc

_MOST_SEARCHED = 30  # an output with more rejected words than this is not a matter of spelling
_MOST_JOINED = 5


class Judge:
    """Not for use from two threads at once."""

    def __init__(
        self, analyser: Analyser, spelling: Spelling, attested: Attested, suggestions: int
    ) -> None:
        self._analyser, self._joiner, self._attested = analyser, spelling.joiner, attested
        self._near, self._suggestions = NearForms(analyser, spelling), suggestions

    def attempts(self, outputs: Sequence[tuple[str, Source]]) -> list[Attempt]:
        analysed = self._analyser.analyse([text for text, _ in outputs])
        found = [
            Attempt.of(text, words, source, self._rejected(text, words, source))
            for (text, source), words in zip(outputs, analysed, strict=True)
        ]
        return [
            self._with_forms(own, source) for own, (_, source) in zip(found, outputs, strict=True)
        ]

    def _rejected(self, text: str, words: Sequence[Word], source: Source) -> list[Word]:
        names = [word for word in words if source.allows(word.text)]
        endings = {word.end + 1 for word in names if text.startswith(":", word.end)}  # NRK:s
        return [
            word
            for at, word in enumerate(words)
            if not (word.accepted or is_number(word.text) or word.text in self._attested)
            and word not in names
            and word.start not in endings
            and not source.may_be_a_name(word.text, text[: word.start])
            and not (key(word.text) in source.words and self._attested.borrows)
            and not self._is_part_of_a_word(text, words, at)
        ]

    def _is_part_of_a_word(self, text: str, words: Sequence[Word], at: int) -> bool:
        """Where writers set a word's parts apart. The standard may join the first with no sign."""
        if not self._joiner:
            return False
        joined = []
        for start in range(max(0, at - _MOST_JOINED + 1), at + 1):
            for end in range(max(at, start + 1), min(start + _MOST_JOINED, len(words))):
                parts = [word.text for word in words[start : end + 1]]
                if text[words[start].start : words[end].end].split() == " ".join(parts).split():
                    first, *rest = " ".join(parts).split()
                    joined += [
                        first + sign + self._joiner.join(rest) for sign in (self._joiner, "")
                    ]
        return any(len(own) == 1 and own[0].accepted for own in self._analyser.analyse(joined))

    def _with_forms(self, attempt: Attempt, source: Source) -> Attempt:
        searched = attempt.rejected[:_MOST_SEARCHED]
        found = self._near.of([(word, attempt.text) for word in searched])
        near = {word.text: list[NearForm]() for word in attempt.rejected}
        for word, forms in zip(searched, found, strict=True):
            # A word that stands in the source may be a name, which a near form would spoil.
            near[word.text] = (
                [] if nfc(word.text) in source.openers else self._likely(forms, source)
            )
        if self._attested.fits_poorly:
            near = {word: forms for word, forms in near.items() if forms}
        rejected = tuple(word for word in attempt.rejected if word.text in near)
        near = {word: forms[: self._suggestions] for word, forms in near.items()}
        return attrs.evolve(attempt, rejected=rejected, near=near)

    def _likely(self, forms: Sequence[NearForm], source: Source) -> list[NearForm]:
        """First those that mean a word of the source, and then those that the team has used."""
        forms = [attrs.evolve(f, glosses=tuple(self._attested.glosses(f.lemma))) for f in forms]
        if self._attested.fits_poorly:
            return [f for f in forms if f.cost <= SLIP and f.text in self._attested]
        if meant := [form for form in forms if any(map(source.has, form.glosses))]:
            return meant
        nearest = [form for form in forms if form.rank[:2] == forms[0].rank[:2]]
        return sorted(nearest, key=lambda form: form.text not in self._attested)
