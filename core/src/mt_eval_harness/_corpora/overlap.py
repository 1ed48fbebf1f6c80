"""Finding text that gives the evaluation set away."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness.text import UNSPACED, main_script, match_key, nfc, pattern

_NEAR = 90  # per cent of letters in common
_SHORTEST_NEAR = 15  # letters; below this, one changed letter makes another sentence
_SHORTEST_INSIDE = 25  # letters; a shorter sentence may stand in a longer one by chance
_PROBES = 4
_MOST_CANDIDATES = 500


class _Index:
    """Texts by their words, so that a sentence is compared only with those that may hold it."""

    def __init__(self, texts: Sequence[str], unspaced: bool, is_of_own: bool = False) -> None:
        """With `is_of_own`, the sentences that will be looked up are among the texts."""
        self._unspaced = unspaced
        self._probes = _PROBES * (2 if is_of_own else 1)
        self.keys = [match_key(text) for text in texts]
        self._exact = defaultdict(list)
        self._by_token = defaultdict(list)
        for position, text in enumerate(texts):
            self._exact[self.keys[position]].append(position)
            for token in dict.fromkeys(tokens(text, unspaced)):
                self._by_token[token].append(position)
        if is_of_own:  # a word that stands once leads only to the sentence itself
            for token in [token for token, found in self._by_token.items() if len(found) == 1]:
                del self._by_token[token]

    def candidates(self, text: str) -> set[int]:
        """Those with one of its rarest words."""
        known = [
            self._by_token[t]
            for t in dict.fromkeys(tokens(text, self._unspaced))
            if t in self._by_token
        ]
        rarest = sorted(known, key=len)[: self._probes]
        return {position for found in rarest for position in found[:_MOST_CANDIDATES]}

    def like(self, text: str) -> Iterator[int]:
        """Those that are the text, are nearly it, or have it inside them."""
        key = match_key(text)
        if key:
            yield from self._exact.get(key, ())
        if len(key) < _SHORTEST_NEAR:
            return
        for position in self.candidates(text):
            other = self.keys[position]
            is_near = fuzz.ratio(key, other, score_cutoff=_NEAR) and _digits(key) == _digits(other)
            if is_near or (len(key) >= _SHORTEST_INSIDE and key in other):
                yield position


def tokens(text: str, unspaced: bool) -> list[str]:
    words = pattern(r"[\p{L}\p{M}\p{N}]+").findall(nfc(text.casefold()))
    return [w[n : n + 2] for w in words for n in range(max(1, len(w) - 1))] if unspaced else words


def is_one_word(text: str) -> bool:
    return len(text.split()) == 1 and (len(text) <= 4 or main_script([text]) not in UNSPACED)


def leaked(pairs: Sequence[Entry], evaluation: Sequence[Entry]) -> list[int]:
    """Positions of the pairs that have, on either side, a source or a reference of the set."""
    return sorted({pair for _, pair in links(pairs, evaluation)})


def links(pairs: Sequence[Entry], evaluation: Sequence[Entry]) -> Iterator[tuple[int, int]]:
    """The positions of an entry of the set and of a pair that gives it away.

    Of the entries that share a text, only the first is named.
    """
    owners = [n for n, pair in enumerate(pairs) for _ in (pair.source, *pair.references)]
    texts = [text for pair in pairs for text in (pair.source, *pair.references)]
    backwards = list(enumerate(evaluation))[::-1]
    firsts = (
        {entry.source: n for n, entry in backwards},
        {text: n for n, entry in backwards for text in entry.references},
    )
    indexes: dict[bool, _Index] = {}
    for side, first in zip(_sides(evaluation), firsts, strict=True):
        unspaced = main_script(side[:200]) in UNSPACED
        if unspaced not in indexes:
            indexes[unspaced] = _Index(texts, unspaced, is_of_own=pairs is evaluation)
        for text, entry in first.items():
            yield from ((entry, owners[position]) for position in indexes[unspaced].like(text))


def quoted(text: str, evaluation: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The entries whose reference a free text quotes: those of several words, and of one.

    A reference of one or two words counts only if the entry's source is there too.
    """
    unspaced = main_script(_sides(evaluation)[1][:200]) in UNSPACED
    lines = [line for line in text.split("\n") if line.strip()]
    index = _Index([" ".join(lines[n : n + 3]) for n in range(len(lines))], unspaced)

    def stands(sentence: str, unspaced: bool) -> bool:
        return f" {' '.join(tokens(sentence, unspaced))} " in spaced[unspaced]

    def nearly(sentence: str) -> bool:
        key = match_key(sentence)
        if len(key) < _SHORTEST_NEAR:
            return False
        for position in index.candidates(sentence):
            window = index.keys[position]
            match = fuzz.partial_ratio_alignment(key, window, score_cutoff=_NEAR)
            if (
                match
                and len(window) >= 0.9 * len(key)
                and _digits(key) == _digits(window[match.dest_start : match.dest_end + 1])
            ):
                return True
        return False

    spaced = {mode: f" {' '.join(tokens(text, mode))} " for mode in (False, True)}
    sentences: list[Entry] = []
    words: list[Entry] = []
    for entry in evaluation:
        for reference in entry.references:
            size = len(tokens(reference, unspaced))
            if size >= 3:
                is_quoted = stands(reference, unspaced) or nearly(reference)
            else:
                has_source = stands(entry.source, main_script([entry.source]) in UNSPACED)
                is_quoted = size > 0 and has_source and stands(reference, unspaced)
            if is_quoted:
                is_short = is_one_word(reference) or is_one_word(entry.source)
                (words if is_short else sentences).append(entry)
                break
    return sentences, words


def _sides(entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
    return [e.source for e in entries], [text for e in entries for text in e.references]


def _digits(key: str) -> list[str]:
    return re.findall(r"\d+", key)


def leaked_terms(terms: Sequence[Entry], sentences: Sequence[Entry]) -> list[int]:
    """As `leaked`, but quick for a large dictionary: a single word cannot hold a sentence."""
    unspaced = any(main_script(side[:200]) in UNSPACED for side in _sides(sentences))
    long = [n for n, t in enumerate(terms) if unspaced or " " in t.source + "".join(t.references)]
    return [long[position] for position in leaked([terms[n] for n in long], sentences)]


def by_length(entries: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The sentences, and the entries that any dictionary may hold: one side is a single word."""
    short = [any(map(is_one_word, (entry.source, *entry.references))) for entry in entries]
    sentences = [entry for entry, is_short in zip(entries, short, strict=True) if not is_short]
    return sentences, [entry for entry, is_short in zip(entries, short, strict=True) if is_short]


def listed(pairs: Sequence[Entry], entries: Sequence[Entry]) -> list[Entry]:
    """The entries that stand, source and reference, among the pairs."""

    def keys(entry: Entry) -> set[tuple[str, str]]:
        return {(match_key(entry.source), match_key(text)) for text in entry.references}

    known = {key for pair in pairs for key in keys(pair)} if entries else set()
    return [entry for entry in entries if keys(entry) & known]
