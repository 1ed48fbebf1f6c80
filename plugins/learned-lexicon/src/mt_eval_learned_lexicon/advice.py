"""Read an entry's hints into the model's own terms."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from mt_eval_harness.hints import Hint
from mt_eval_harness.text import nfc
from mt_eval_learned_lexicon.phrases import Phrase
from mt_eval_learned_lexicon.text import Tokenizer


class Gloss(NamedTuple):
    """A dictionary's translations of source words `start` to `end`.

    `exact` says that the source has the headword itself, with the same capitals.
    """

    start: int
    end: int
    targets: tuple[Phrase, ...]
    required: bool
    exact: bool


class Advice:
    """What `term` and `feedback` hints ask for. Data of any other shape is passed over."""

    def __init__(
        self, text: str, hints: Iterable[Hint], source: Tokenizer, target: Tokenizer
    ) -> None:
        self._text, self._source, self._target = text, source, target
        self.glosses: list[Gloss] = []
        self.rejected: dict[Phrase, list[Phrase]] = {}
        self.spellings: dict[str, str] = {}
        self.is_feedback = False
        for hint in hints:
            if hint.kind == "term":
                self._add(hint.data, hint.data.get("required") is True)
            elif hint.kind == "feedback":
                self.is_feedback = True
                for term in _listed(hint.data.get("missing_terms"), Mapping):
                    self._add(term, required=True)
                if isinstance(rejected := hint.data.get("rejected"), Mapping):
                    for word, forms in rejected.items():
                        if keys := tuple(target(str(word)).keys):
                            self.rejected[keys] = self._phrases(forms)

    def within(self, start: int, end: int) -> list[Gloss]:
        """The glosses that begin in these words, counted from `start` and cut off at `end`."""
        return [
            gloss._replace(start=gloss.start - start, end=min(gloss.end, end) - start)
            for gloss in self.glosses
            if start <= gloss.start < end
        ]

    def _add(self, term: Mapping[str, Any], required: bool) -> None:
        words, at = term.get("source"), term.get("start")
        if not isinstance(words, str) or not (size := len(self._source(words).words)):
            return
        # A stage further in may have edited the source since the offsets were taken.
        if not isinstance(at, int) or at < 0 or not self._text.startswith(words, at):
            at = self._text.find(words)
        if at >= 0 and (targets := tuple(self._phrases(term.get("targets")))):
            end = len(self._source(self._text[: at + len(words)]).words)
            exact = words == term.get("headword")
            self.glosses.append(Gloss(max(0, end - size), end, targets, required, exact))

    def _phrases(self, texts: object) -> list[Phrase]:
        phrases = []
        for text in _listed(texts, str):
            words, keys, gaps = self._target(text)
            if "".join(gaps).strip():  # as one word, it keeps its punctuation
                words = [nfc(text).strip()]
                keys = [words[0].lower()]
            if keys:
                self.spellings |= zip(keys, words, strict=True)
                phrases.append(tuple(keys))
        return list(dict.fromkeys(phrases))


def _listed(value: object, kind: type) -> list[Any]:
    return [v for v in value if isinstance(v, kind)] if isinstance(value, list | tuple) else []
