"""From running text to words and their analyses, under the language's conventions."""

import random
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path

from mt_eval_fst_gate.beginnings import letters_of
from mt_eval_fst_gate.graph import splitter
from mt_eval_fst_gate.process import Worker
from mt_eval_fst_gate.tags import count_tags, parse
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file
from mt_eval_harness.language import Language
from mt_eval_harness.morphology import Analysis, Word
from mt_eval_harness.text import APOSTROPHES, nfc, pattern, word_pattern

_LONGEST_WORD = 100
_MOST_PARTS = 5
_APOSTROPHES = ("'", "’", "‘", "`", "´")
# Hyphens, apostrophes and full stops are tried in each word, since any language has them as both.
_SIGN = rf"(?![-‐‑.,;\"“”«»()\[\]{APOSTROPHES}])[\p{{P}}\p{{S}}]"
_HYPHENS = str.maketrans("‐‑", "--")

Guess = tuple[int, int, int, str]
"""A wider reading of a token: how many tokens it takes, its start and end, and its spelling."""


def is_number(word: str) -> bool:
    return not any(map(str.isalpha, word))


class FstAnalyser:
    """Follows `morphology.Analyser`. Each distinct spelling goes to the transducer once."""

    def __init__(self, path: Path, language: Language) -> None:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the analyser's file.")
        content = hash_file(path)
        self._spelling = language.spelling
        self._worker = Worker(path, content)
        # Searches are slow, so a second process makes them while the run goes on.
        self._searcher = cache(partial(Worker, path.absolute(), content))
        about = self._worker.about
        self._inputs: list[str] = about["inputs"]
        self.letters = letters_of(self._inputs)
        self._symbols = frozenset(about["outputs"])
        self._split = splitter(self._inputs).findall
        self._by_form: dict[str, list[str]] = {}
        self._by_word: dict[str, tuple[Analysis, ...]] = {}
        self.gives_lemmas = not about["speller"] and bool(self._symbols or about["rewrites"])
        if not about["speller"] and count_tags(self._inputs) > count_tags(self._symbols):
            raise InputError(
                f"Cannot use {path} as an analyser: it reads tags, so it is a generator. "
                "Give the analyser, or turn this one round with `hfst-invert`."
            )
        if all(map(is_number, self._inputs)):
            raise InputError(
                f"Cannot use {path} as an analyser: it names no letters, so it accepts "
                "any string or none. Give another file."
            )
        self._signs = self._signs_that_are_letters()
        self.signature = f"fst:{content[:12]}|spelling:{self._spelling.signature}|lookup:1"
        self.signature += f"|letters:{self._signs.encode().hex()}" * bool(self._signs)

    def _signs_that_are_letters(self) -> str:
        """Those in its alphabet that it does not also know alone, as it would punctuation."""
        single = (
            own for own in self._inputs if len(own) == 1 and own not in self._spelling.letters
        )
        signs = sorted(own for own in single if pattern(_SIGN).match(own))
        self._learn(signs)
        return "".join(sign for sign in signs if not self._by_word[sign])

    @cached_property
    def accepts_nonsense(self) -> bool:
        """Whether most random strings of its own letters pass as words."""
        letters = [s for s in self._inputs if s.isalpha() and s == s.lower()] or self._inputs
        choices = random.Random(0).choices
        probes = ["".join(choices(letters, k=12)) for _ in range(20)]
        self._learn(probes)
        return sum(map(self._accepts, probes)) > len(probes) / 2

    def near(self, words: Sequence[tuple[str, int]]) -> list[dict[str, int]]:
        """For each word, the spellings that cost at most its limit, with their costs."""
        return self._searcher().near(words) if words else []

    def parse(self, text: str) -> Analysis:
        """An analysis in this transducer's style."""
        return parse(nfc(text), self._symbols)

    def analyse(self, texts: Sequence[str]) -> list[list[Word]]:
        word = word_pattern(self._spelling.letters + self._signs)
        found = [list(word.finditer(text)) for text in texts]
        self._learn(match[0] for matches in found for match in matches)
        tokens = [[Word(m[0], *m.span(), self._by_word[m[0]]) for m in ms] for ms in found]
        guesses = [
            [list(self._guesses(text, words, at)) for at in range(len(words))]
            for text, words in zip(texts, tokens, strict=True)
        ]
        self._learn(guess[3] for text in guesses for token in text for guess in token)
        return [list(self._settle(*each)) for each in zip(texts, tokens, guesses, strict=True)]

    def _guesses(self, text: str, tokens: list[Word], at: int) -> Iterator[Guess]:
        """Best first."""
        first, joiner = tokens[at], self._spelling.joiner
        most = min(_MOST_PARTS, len(tokens) - at) if joiner else 1
        for size in range(most, 1, -1):
            parts = tokens[at : at + size]
            span = text[first.start : parts[-1].end]
            spaced = span.split() == [part.text for part in parts] and "\n" not in span
            if spaced and not all(part.accepted for part in parts):
                yield size, first.start, parts[-1].end, joiner.join(span.split())
        for second in tokens[at + 1 : at + 2]:
            inside = text[first.end : second.start] in (":", ".", "·")  # as in NRK:s
            if inside and not is_number(second.text):
                yield 2, first.start, second.end, text[first.start : second.end]
        if not first.accepted and not is_number(first.text):
            # A glottal stop at either edge, an abbreviation's dot, or half of a compound.
            starts, ends = [first.start], [first.end]
            if text.endswith(_APOSTROPHES, 0, first.start):
                starts.insert(0, first.start - 1)
            if text.startswith((*_APOSTROPHES, ".", "-"), first.end):
                ends.insert(0, first.end + 1)
            if (
                first.text[-1] in ":!?" and first.text[-1] in self._signs
            ):  # here it may end a clause
                ends.append(first.end - 1)
            for start, end in product(starts, ends):
                if (start, end) != (first.start, first.end):
                    yield 1, start, end, text[start:end]

    def _settle(self, text: str, tokens: list[Word], guesses: list[list[Guess]]) -> Iterator[Word]:
        at = done = 0
        while at < len(tokens):
            word, taken = tokens[at], 1
            for size, start, end, spelt in guesses[at]:
                if start >= done and self._accepts(spelt):
                    word, taken = Word(text[start:end], start, end, self._by_word[spelt]), size
                    break
            yield word
            at, done = at + taken, word.end

    def _accepts(self, word: str) -> bool:
        return any(analysis.strict for analysis in self._by_word[word])

    def _learn(self, words: Iterable[str]) -> None:
        """Look up, in one round trip, all the spellings of the words that are new."""
        new = {
            word: self._forms(word) for word in dict.fromkeys(words) if word not in self._by_word
        }
        if asked := list({f: 0 for forms in new.values() for f in forms if f not in self._by_form}):
            self._by_form.update(zip(asked, self._worker.look_up(asked), strict=True))
        for word, forms in new.items():
            if self.gives_lemmas:
                texts = {text for form in forms for text in self._by_form[form]}
                found = list(map(self.parse, texts))
            else:
                found = [Analysis(form, form, ()) for form in forms if self._by_form[form]]
            found.sort(
                key=lambda analysis: (not analysis.strict, len(analysis.text), analysis.text)
            )
            self._by_word[word] = tuple(dict.fromkeys(found))

    def _forms(self, word: str) -> list[str]:
        """Only those made of the transducer's symbols: hfst and `walk` disagree on any other."""
        if len(word := nfc(word)) > _LONGEST_WORD:
            return []
        cases = [word, word.lower(), word[0].lower() + word[1:]]
        cases += [word.title(), word.capitalize()] if word.isupper() else []
        forms = [
            form
            for case in dict.fromkeys(case.translate(_HYPHENS) for case in cases)
            for spelt in self._spelling.forms(case)
            for form in (spelt, unicodedata.normalize("NFD", spelt))
        ]
        return [f for f in dict.fromkeys(forms) if f and "".join(self._split(f)) == f]
