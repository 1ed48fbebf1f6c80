"""BLEU, with the same counts as sacrebleu."""

import re
import string
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import attrs

from mt_eval_harness._metrics.simple import sacrebleu_signature
from mt_eval_harness._metrics.writing import writing
from mt_eval_harness.metrics import Details, Segment, ratio
from mt_eval_harness.options import option

if TYPE_CHECKING:
    from mt_eval_harness.context import Context

_ORDERS = 4
# But for numbers, line ends and markup, 13a just parts every ASCII sign except ' and -.
_SPECIAL_TO_13A = re.compile(r"[0-9\n&<]")
_SIGNS = r"!-&(-,./:-@\[-`{-~"
_PLAIN_13A = re.compile(rf"[{_SIGNS}]|[^\s{_SIGNS}]+")
_PROBE = _SPECIAL_TO_13A.sub("", " ".join(f"a{c}b {c}a{c} {c}" for c in string.printable + "é’¿字"))


class Bleu:
    """Precision of word n-grams with a penalty for brevity, 0 to 100."""

    label = "BLEU"
    explanation = (
        "How many runs of whole words the translation shares with the reference, from 0 to 100. "
        "It is harsh on languages with long words."
    )
    scale = 100
    vectorized = True
    compares_strings = True
    sends_to = ()

    @attrs.frozen
    class Options:
        tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = option(
            "auto", "sacrebleu's tokenizer; auto goes by the script of the references"
        )

    def __init__(self, options: Options, context: "Context") -> None:
        self._tokenize: str = options.tokenize
        self._context = context

    def _sacrebleu(self, segments: Sequence[Segment]) -> Any:
        from sacrebleu.metrics import BLEU

        if self._tokenize == "auto":
            self._tokenize = {"spaced": "13a", "han": "zh"}.get(writing(segments), "char")
        return BLEU(tokenize=self._tokenize)

    def signature(self, segments: Sequence[Segment]) -> str:
        return sacrebleu_signature(self._sacrebleu(segments), segments)

    def rows(self, segments: Sequence[Segment]) -> Any:
        """The output's length, the nearest reference's, then matches and n-grams per order."""
        from mt_eval_harness._metrics.ngrams import Numbering, by_reference_count

        tokenizer = self._sacrebleu(segments).tokenizer
        is_13a = self._tokenize == "13a"
        # Another version of sacrebleu may cut words otherwise, and then it must cut them all.
        is_known = is_13a and tokenizer(_PROBE).split() == _PLAIN_13A.findall(_PROBE)

        def tokens(text: str) -> list[str]:
            if is_known and text.isalpha():
                return [text]
            is_plain = is_known and not _SPECIAL_TO_13A.search(text)
            return _PLAIN_13A.findall(text) if is_plain else tokenizer(text).split()

        numbering = Numbering(tokens)

        def numbered(text: str) -> bytes:
            # Within a line, 13a treats each word alone, so each distinct word is cut only once.
            by_word = is_13a and "\n" not in text
            return numbering.of_words(text) if by_word else numbering[text.rstrip()]

        return by_reference_count(
            segments, 2 + 2 * _ORDERS, lambda texts, sides: _rows([*map(numbered, texts)], sides)
        )

    def details(self, segments: Sequence[Segment]) -> Details:
        tokenizer = self._sacrebleu(segments).tokenizer
        lengths = (len(tokenizer(segment.predicted).split()) for segment in segments)
        if any(s.predicted for s in segments) and all(length < _ORDERS for length in lengths):
            message = "No output has four words, so BLEU is 0 whatever they say. Use chrF++."
            self._context.warn("bleu-short", message)
        return Details()

    @staticmethod
    def score(totals: Any) -> Any:
        return _bleu(totals, effective_order=False)

    @staticmethod
    def entry_score(totals: Any) -> Any:
        """A sentence of under four words is judged on the orders that it has."""
        return _bleu(totals, effective_order=True)


def _rows(texts: list[bytes], sides: int) -> Any:
    import numpy as np

    from mt_eval_harness._metrics.ngrams import count

    counts = count(texts, sides, _ORDERS)
    length, wanted = counts.lengths[:, 0], np.sort(counts.lengths[:, 1:], axis=1)
    nearest = wanted[np.arange(len(length)), np.abs(wanted - length[:, None]).argmin(axis=1)]
    return np.column_stack([length, nearest, counts.clipped, counts.totals()[:, 0]])


def _bleu(totals: Any, effective_order: bool) -> Any:
    import numpy as np

    length, wanted, matched, given = totals[0], totals[1], totals[2:6], totals[6:]
    # Exponential smoothing: the nth order with no match counts as 1 / 2**n of a match.
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=0))
    logs = np.log(np.where(given > 0, ratio(smoothed, given), 1.0))
    orders = (given > 0).sum(axis=0)
    brevity = np.exp(np.minimum(0, 1 - ratio(wanted, length)))
    defined = (matched[0] > 0) & (effective_order | (orders == _ORDERS))
    return np.where(defined, 100 * brevity * np.exp(ratio(logs.sum(axis=0), orders)), 0.0)
