"""Translate a sentence by changing a few words in the translation of one that is much like it."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from mt_eval_learned_lexicon.align import Links, Side
from mt_eval_learned_lexicon.arrays import Ints
from mt_eval_learned_lexicon.decode import Choice
from mt_eval_learned_lexicon.phrases import SURE

ALIKE = 0.72  # the least share of the longer sentence's words that the two have in common
TRIED = 3

Translate = Callable[[int, int], list[Choice]]
"""Gives the choices for those words of the new sentence."""


class Patcher:
    def __init__(self, source: Side, target: Side, links: Links) -> None:
        self._source, self._target = source, target
        by_share = np.argsort(links.share, kind="stable")
        self._origin = np.full(len(target.tokens), -1)
        self._origin[links.target[by_share]] = links.source[by_share]  # the firmest comes last
        sure = links.mutual > SURE
        self._is_linked = np.zeros(len(source.tokens), bool)
        self._is_linked[links.source[sure & (self._origin[links.target] == links.source)]] = True

        self._holders = lru_cache(50_000)(self._sentences_with)

    def _sentences_with(self, word: int) -> Ints:
        sentences = self._source.sentence[self._source.uses(word)]  # in order
        return sentences[np.diff(sentences, prepend=-1) > 0]

    def patched(self, keys: Sequence[str], translate: Translate) -> list[Choice] | None:
        """In the target's order. None if no sentence is near enough, or can be changed safely."""
        source = self._source
        words = [source.ids.get(key, -1) for key in keys]
        holders = list(map(self._holders, {*words} - {-1}))
        if not holders:
            return None
        shared = np.bincount(np.concatenate(holders), minlength=len(source.lengths))
        likeness = shared / np.maximum(source.lengths, len(words))
        near = np.flatnonzero(likeness >= ALIKE)
        for sentence in near[np.argsort(-likeness[near], kind="stable")][:TRIED].tolist():
            if choices := self._patch(sentence, words, translate):
                return choices
        return None

    def _patch(self, sentence: int, words: list[int], translate: Translate) -> list[Choice] | None:
        source, target = self._source, self._target
        first = int(source.starts[sentence])
        old = source.tokens[first : first + source.lengths[sentence]].tolist()
        edits = SequenceMatcher(None, old, words, autojunk=False).get_opcodes()
        same = {
            i + n: j + n for tag, i, end, j, _ in edits if tag == "equal" for n in range(end - i)
        }
        # A word with no known place in the translation could not be taken out of it.
        is_clear = all(self._is_linked[first + i] for i in range(len(old)) if i not in same)
        is_clear &= all(tag != "insert" for tag, *_ in edits)  # nor could one be put in
        if not is_clear or len(same) < ALIKE * max(len(old), len(words)):
            return None
        tokens = range(target.starts[sentence], target.starts[sentence] + target.lengths[sentence])
        origins = [int(self._origin[token]) - first for token in tokens]
        slots: list[list[Choice]] = []
        for token, origin in zip(tokens, origins, strict=True):
            at, key = same.get(origin, 0), target.vocabulary[target.tokens[token]]
            slots.append([Choice(at, at + 1, (key,))] if origin in same or origin < 0 else [])
        for tag, i, i_end, j, j_end in edits:
            if tag == "replace":
                place = next(n for n, origin in enumerate(origins) if i <= origin < i_end)
                slots[place] = translate(j, j_end)
        return [choice for slot in slots for choice in slot]
