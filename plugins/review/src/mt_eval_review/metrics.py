"""The speakers' ratings as metrics."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import attrs

from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.files import hash_value
from mt_eval_harness.metrics import Details, Segment
from mt_eval_harness.options import option
from mt_eval_harness.text import counted, tidy

if TYPE_CHECKING:
    from mt_eval_harness.logs import Head

_MODEL = 1  # raise it with any change to `scores` that moves a score
_WIDTH = 6
_CAVEAT = "deciding-metric"
_NO_VERDICT = (
    "Speakers rated these runs, but their ratings give no verdict, and count for nothing here: a "
    "harsh reviewer or a hard entry could explain their order. See `mt-eval review results`."
)


class SpeakerScore:
    """A row is the entry's pseudo-value and 1, its plain rating and 1, and the scale's two ends.

    An entry that nobody rated has a row of zeros.
    """

    question: ClassVar[str]
    scale = 5
    vectorized = True
    sends_to = ()

    @attrs.frozen
    class Options:
        review: Path | None = option(
            None,
            "the folder of a review; by default the runs' own review is found",
            flag="--review",
            fingerprint=False,
        )

    @staticmethod
    def find(logs: "Sequence[Head]") -> list[dict[str, Any] | None]:
        from mt_eval_review.finding import find

        return find(logs)

    def __init__(self, options: Options, context: Context) -> None:
        if options.review is None:
            raise Unavailable("it needs speakers' ratings, from `mt-eval review`")
        from mt_eval_review.results import Results, not_to_be_shared

        if not options.review.exists():
            raise InputError(f"There is no review in {options.review}. Check --review.")
        self._folder, key = options.review, f"review {options.review.resolve()}"
        if key not in context.shared:
            context.shared[key] = Results(options.review)
        self._results: Results = context.shared[key]
        self._scores, self._warn = self._results.scores[self.question], context.warn
        if self._results.private:
            context.warn("not-to-be-shared", not_to_be_shared(self._results.private))
        ratings = self._results.ratings.hash(self.question)
        self.signature = f"model:{_MODEL}|review:{self._results.plan.id}|ratings:{ratings[:12]}"

    def rows(self, segments: Sequence[Segment]) -> Any:
        import numpy as np

        rows = np.zeros((len(segments), _WIDTH))
        run = self._run(segments)
        rows[self._scores.positions] = self._scores.rows[run]
        return rows

    def details(self, segments: Sequence[Segment]) -> Details:
        results, (low, high) = self._results, self._results.ratings.scale
        figures = results.figures(run := self._run(segments))
        speakers, entries = results.raters(self.question), self._scores.rated[run]
        summary: dict[str, Any] = {"speakers": speakers, "entries": entries, "scale": [low, high]}
        summary["date"] = datetime.now(UTC).date().isoformat()
        summary["interval"] = figures["intervals"][f"speaker_{self.question}"]
        if self.question == "meaning":
            summary |= {"name": figures["name"], "verdict": " ".join(results.verdict)}
            for doubt in results.doubts():
                self._warn(_CAVEAT, doubt)
        extent = f"{counted(speakers, 'speaker')}, {counted(entries, 'entry')}"
        return Details(f"from {low:g} to {high:g}; {extent}", summary)

    @staticmethod
    def score(totals: Any) -> Any:
        import numpy as np

        with np.errstate(all="ignore"):
            value, low, high = (np.divide(totals[n], totals[1]) for n in (0, 4, 5))
        return np.clip(value, low.round(6), high.round(6))

    @staticmethod
    def entry_score(row: Any) -> Any:
        import numpy as np

        with np.errstate(all="ignore"):
            return np.divide(row[2], row[3])

    def _run(self, segments: Sequence[Segment]) -> int:
        """The run of the review that gave these outputs: a rating is of a text, not of a name."""
        plan = self._results.plan
        if hash_value([tidy(segment.source) for segment in segments]) != plan.sources_hash:
            raise Unavailable(f"the review {self._folder.name} is of other entries")
        runs = set(range(len(plan.runs)))
        for item in plan.items:
            text = tidy(segments[item.position].predicted)
            runs &= {r for output in item.outputs if tidy(output.text) == text for r in output.runs}
        if not runs:
            raise Unavailable(f"this run is not in the review {self._folder.name}")
        if self._scores.is_confounded:
            if self.question == "meaning":
                self._warn(_CAVEAT, _NO_VERDICT)
            raise Unavailable("too few ratings link the runs; see `mt-eval review results`")
        if min(runs) not in self._scores.rows:
            raise Unavailable(f"nobody has rated this run's {self.question}")
        return min(runs)


class SpeakerMeaning(SpeakerScore):
    """How much of the meaning speakers found in the translations. It decides a comparison."""

    question = "meaning"
    label = "Speaker meaning"
    explanation = (
        "How much of the meaning speakers found in the translations, without knowing which run "
        "wrote them: from 1 (none) to 5 (all), unless the ratings came on another scale. It allows "
        "for reviewers who rate harshly. A rating is not the community's consent."
    )
    decides = True


class SpeakerFluency(SpeakerScore):
    """How natural speakers found the language of the translations."""

    question = "fluency"
    label = "Speaker fluency"
    explanation = (
        "How natural speakers found the language: from 1 (it makes no sense) to 5 (natural), "
        "unless the ratings came on another scale. Natural wording can still say the wrong thing."
    )
