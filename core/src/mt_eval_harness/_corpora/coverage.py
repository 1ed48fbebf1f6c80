"""How much a dictionary has to do with a corpus's sources."""

from collections.abc import Iterable, Sequence

import attrs

from mt_eval_harness.dictionary import Term
from mt_eval_harness.text import UNSPACED_CLASS, nfc, one_apostrophe, pattern

_STEM = 4  # letters from which a word is also found with an ending
_LONGEST = 8  # words, or letters of a script without spaces
_SAMPLE = 1000


@attrs.frozen
class Coverage:
    covered: int
    """The sources that hold a headword."""
    looks_reversed: bool
    """Whether they hold far more of the translations than of the headwords."""


def coverage(terms: Sequence[Term], sources: Sequence[str]) -> Coverage:
    texts = list(map(_words, sources))
    forwards = _found((term.source for term in terms), texts)
    step = len(texts) // _SAMPLE + 1
    backwards = _found((target for term in terms for target in term.targets), texts[::step])
    ours, theirs = (len(set().union(*found)) for found in (forwards[::step], backwards))
    return Coverage(sum(map(bool, forwards)), theirs > 2 * ours)


def _words(text: str) -> list[str]:
    if text.isascii() and text.isalpha():
        return [text.lower()]
    word = pattern(rf"[{UNSPACED_CLASS}]|(?:(?![{UNSPACED_CLASS}])[\p{{L}}\p{{M}}'])+")
    return word.findall(one_apostrophe(nfc(text.casefold())))


def _found(phrases: Iterable[str], texts: Sequence[list[str]]) -> list[set[str]]:
    """For each text, the phrases in it."""
    known = {" ".join(words) for words in map(_words, set(phrases)) if len(words) <= _LONGEST}
    openings = {phrase.partition(" ")[0] for phrase in known if " " in phrase}
    forms = {
        word: known.intersection([word, *(word[:n] for n in range(_STEM, min(len(word), 30)))])
        for word in {word for words in texts for word in words}
    }
    return [
        set().union(*map(forms.__getitem__, words))
        | known.intersection(
            " ".join(words[start:end])
            for start, word in enumerate(words)
            if word in openings
            for end in range(start + 2, min(start + _LONGEST, len(words)) + 1)
        )
        for words in texts
    ]
