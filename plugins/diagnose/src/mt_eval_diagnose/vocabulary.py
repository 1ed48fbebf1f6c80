"""How often a method saw each word, and how well it does by that count."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from mt_eval_diagnose.alignment import Alignment
from mt_eval_diagnose.tokens import Token, Tokenizer
from mt_eval_harness.corpus import Entry

_BOUNDS = (1, 2, 3, 4, 5, 10, 100, 1000)  # compare-mt's
_LABELS = ("0", "1", "2", "3", "4", "5–9", "10–99", "100–999", "1000+")
_RARE = 5


def words_of(tokens: Iterable[Token]) -> list[str]:
    return [token.word for token in tokens if token.word]


class Vocabulary:
    """With no training text, a word's count is that in the references."""

    def __init__(
        self,
        alignments: Sequence[Alignment],
        pairs: Sequence[Entry],
        folds: Sequence[frozenset[int]],
        tokenize: Tokenizer,
    ) -> None:
        self.is_trained = bool(pairs or folds)
        self.in_references = Counter(w for own in alignments for w in words_of(own.wanted))
        self._own = Counter(
            w for own in alignments for w in {*words_of(own.wanted)} - {*words_of(own.source)}
        )
        self.in_outputs = Counter(w for own in alignments for w in words_of(own.given))
        sources = Counter(w for pair in pairs for w in words_of(tokenize(pair.source)))
        targets = Counter(
            w for p in pairs for text in p.references for w in words_of(tokenize(text))
        )
        seen = sources, targets if self.is_trained else self.in_references
        self._seen = [seen] * len(alignments)
        for fold in folds:
            others = [own for n, own in enumerate(alignments) if n not in fold]
            seen = (
                sources + Counter(w for own in others for w in words_of(own.source)),
                targets + Counter(w for own in others for w in words_of(own.wanted)),
            )
            for position in fold:
                self._seen[position] = seen

    def is_unseen(self, position: int, source_word: str) -> bool:
        """A number needs no teaching."""
        is_word = any(map(str.isalpha, source_word))
        return self.is_trained and is_word and source_word not in self._seen[position][0]

    def is_native(self, word: str) -> bool:
        """Whether it is a word of the target language too, as `no` or `a` may be."""
        return self._own[word] >= _RARE

    def is_rare(self, position: int, word: str) -> bool:
        return max(self._seen[position][1][word], self.in_references[word]) < _RARE

    def bucket(self, position: int, word: str) -> int:
        return bisect_right(_BOUNDS, self._seen[position][1][word])

    def accuracy(self, alignments: Sequence[Alignment]) -> list[dict[str, Any]]:
        """The F-measure of words by their count, as compare-mt has it, but for case and stops."""
        given, wanted, right = Counter[int](), Counter[int](), Counter[int]()
        for position, own in enumerate(alignments):
            ours, theirs = Counter(words_of(own.given)), Counter(words_of(own.wanted))
            for total, words in ((given, ours), (wanted, theirs), (right, ours & theirs)):
                total.update(self.bucket(position, word) for word in words.elements())
        return [
            {
                "seen": label,
                "words": wanted[n],
                "recall": right[n] / wanted[n],
                "precision": right[n] / (given[n] or 1),
                "f_measure": 2 * right[n] / (given[n] + wanted[n]),
            }
            for n, label in enumerate(_LABELS)
            if wanted[n]
        ]
