"""The words that an output may take from its source without the analyser's leave."""

import re
from collections import Counter
from collections.abc import Iterable

from mt_eval_harness.text import nfc, word_pattern, words

CAPITAL_NOUNS = frozenset({"deu", "gsw", "ltz", "nds", "bar", "pdc"})
"""Languages in which a capital is no sign of a name."""

_OPENS = re.compile(r"[.!?…:¿¡\n«“„\"—–]")
_VERBATIM = re.compile(r"\{+[^{}]*\}+|<[^<>]*>|%\(?\w+|(?:\w+://|www\.)\S+|\S+@\S+|\w+_\w+")
_LONGEST_ENDING = 5
_SHORTEST_STEM = 4


def key(word: str) -> str:
    return nfc(word).casefold()


class Source:
    """`terms` are translations that an earlier stage requires."""

    def __init__(self, text: str, terms: Iterable[str], *, capital_nouns: bool) -> None:
        found = list(word_pattern().finditer(text := nfc(text)))
        self.words = Counter(key(match[0]) for match in found)
        self.terms = {key(word) for term in terms for word in words(term)}
        self._verbatim = {word for span in _VERBATIM.findall(text) for word in words(span)}
        self._verbatim |= {match[0] for match in found if any(map(str.isdigit, match[0]))}
        self._names: set[str] = set()
        self.openers: set[str] = set()
        """Capitalised words that may be names, with nothing to show it."""
        # In a heading or a shout, every word has a capital.
        telling = not capital_nouns and any(m[0].islower() for m in found) and not _heading(text)
        self._capitals_tell = telling
        for at, match in enumerate(found):
            word = match[0]
            opens = not at or _OPENS.search(text, found[at - 1].end(), match.start())
            inner_capital = not text.isupper() and any(map(str.isupper, word[1:]))
            if inner_capital or (word[0].isupper() and len(word) > 1 and telling and not opens):
                self._names.add(word)
            elif word[0].isupper():
                self.openers.add(word)

    def has(self, gloss: str) -> bool:
        """Whether a dictionary's gloss stands in it, with any ending."""
        wanted = words(key(gloss))
        return bool(wanted) and all(
            any(word == own or (len(own) > 2 and word.startswith(own)) for word in self.words)
            for own in wanted
        )

    def may_be_a_name(self, word: str, before: str) -> bool:
        """For an output's word with a capital, after that text. A language has names of its own."""
        if not word[0].isupper():
            return False
        stems = [
            opener for opener in self.openers if len(opener) >= _SHORTEST_STEM or opener == word
        ]
        if any(nfc(word).startswith(stem) for stem in stems):
            return self._capitals_tell
        opens = not before.strip() or _OPENS.search(before[-3:])
        return bool(self._names) and not opens

    def allows(self, word: str) -> bool:
        """A name, with or without an ending; a number, address or placeholder; a required term."""
        stem = re.split("[-'’:]", word := nfc(word))[0]
        return (
            key(word) in self.terms
            or word in self._verbatim
            or word in self._names
            or any(
                word.startswith(name) and len(word) - len(name) <= _LONGEST_ENDING
                for name in self._names | set(filter(str.isdigit, self._verbatim))
                if len(name) >= _SHORTEST_STEM or name == stem
            )
        )


def _heading(text: str) -> bool:
    """Title case leaves only short words in lower case."""
    long = [word for word in words(text) if len(word) > 3 and word.isalpha()]
    short = [word for word in words(text) if word.islower()]
    return len(long) > 3 and len(long) > len(short) and all(word[0].isupper() for word in long)
