"""The metric: it picks a basis from what the run has, and says which."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

import attrs

from mt_eval_harness.context import Context
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.files import hash_value
from mt_eval_harness.language import Spelling
from mt_eval_harness.metrics import Details, Segment, ratio
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.options import option
from mt_eval_semantic_score.embeddings import MODEL, Embedder, check_language
from mt_eval_semantic_score.reading import Reader

_FORMULA = 1  # raise it with any change that moves a score
_CHUNK = 8000  # characters at a time: with more, what they leave alive costs collecting


class SemanticScore:
    """Meaning kept, whatever the word order or inflection, 0 to 1."""

    label = "Semantic score"
    explanation = (
        "An estimate of how much of the reference's meaning is kept, whatever the word order, "
        "from 0 to 1."
    )
    vectorized = True
    sends_to = ()

    @attrs.frozen
    class Options:
        basis: Literal["auto", "surface", "embeddings"] = option(
            "auto",
            "what the score rests on: auto uses the analyser and dictionary if there "
            "are any; surface uses neither; embeddings needs the extra of that name, "
            "and a language that its model knows",
        )

    def __init__(self, options: Options, context: Context) -> None:
        spelling = context.target.spelling if context.target else Spelling()
        analyser = _lemmatiser(context) if options.basis == "auto" else None
        self._reader = Reader(spelling, analyser)
        self._basis = "lemmas" if analyser else "surface"
        self._glosses: dict[str, set[str]] = {}
        self._embedder: Embedder | None = None
        used = analyser.signature.split("|") if analyser else []
        if options.basis == "auto":
            with suppress(Unavailable):
                self._glosses = self._reader.glosses(context.dictionary())
        if self._glosses:
            self._basis += "+synonyms"
            content = hash_value({word: sorted(terms) for word, terms in self._glosses.items()})
            used.append(f"dictionary:{content[:12]}")
        if options.basis == "embeddings":
            check_language(context.target)
            self._embedder = context.shared[MODEL] = context.shared.get(MODEL) or Embedder()
            self._basis = "embeddings"
            used.append(f"model:{self._embedder.signature}")
        parts = f"basis:{self._basis}", *used, f"spelling:{spelling.signature}"
        self.signature = "|".join([*dict.fromkeys(parts), f"formula:{_FORMULA}"])

    def rows(self, segments: Sequence[Segment]) -> list[list[float]]:
        """The score against the best reference, and 1."""
        return [[score, 1] for chunk in _chunks(segments) for score in self._scores(chunk)]

    @staticmethod
    def score(totals: Any) -> Any:
        return ratio(totals[0], totals[1])

    def details(self, segments: Sequence[Segment]) -> Details:
        summary: dict[str, Any] = {"basis": self._basis}
        note = "sentence embeddings" if self._embedder else "surface proxy only"
        if self._basis.startswith("lemmas"):
            share = summary["references_analysed"] = self._share_analysed(segments)
            note = f"lemmas for {share:.0%} of reference words" if share else note
        if self._glosses:
            note = note.removesuffix(" only") + ", with synonyms"
        return Details(note, summary)

    def _scores(self, segments: Sequence[Segment]) -> list[float]:
        from mt_eval_semantic_score.formula import compare

        found = compare(segments, self._reader, self._glosses)
        likeness = [comparison.overlap for comparison in found]
        if self._embedder:
            likeness = self._embedder.similarities([(c.output, c.reference) for c in found])
        best = [0.0] * len(segments)
        for comparison, value in zip(found, likeness, strict=True):
            if output := comparison.output.strip():
                same = output == comparison.reference.strip()  # even one that has no words
                value = 1.0 if same else value * comparison.faithfulness
                best[comparison.segment] = max(best[comparison.segment], value)
        return best

    def _share_analysed(self, segments: Sequence[Segment]) -> float:
        known = total = 0
        for chunk in _chunks(segments):
            for text in self._reader.read([r for segment in chunk for r in segment.references]):
                known += sum(word in text.readings for word in text.words)
                total += len(text.words)
        return known / total if total else 0.0


def _lemmatiser(context: Context) -> Analyser | None:
    try:
        analyser = context.analyser()
    except Unavailable:
        return None
    return analyser if analyser.gives_lemmas else None


def _chunks(segments: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    start = size = 0
    for end, segment in enumerate(segments, 1):
        size += len(segment.predicted) + sum(map(len, segment.references))
        if size >= _CHUNK or end == len(segments):
            yield segments[start:end]
            start, size = end, 0
