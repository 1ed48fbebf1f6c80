"""FST acceptance: the share of output words that have a strict analysis."""

from collections import Counter
from collections.abc import Sequence

from mt_eval_fst_gate.analyser import is_number
from mt_eval_fst_gate.words import Words, analysed, share
from mt_eval_harness.context import Context
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.metrics import Details, Segment
from mt_eval_harness.morphology import Word

_POOR_FIT = 0.5  # analysers accept 30-40% of a neighbouring language, as loans and names
_LISTED = 30


def verdict(word: Word) -> str:
    if is_number(word.text):
        return "skipped"
    return "accepted" if word.accepted else "relaxed" if word.analyses else "rejected"


class Acceptance:
    """A row is the accepted words and the counted ones."""

    label = "FST acceptance"
    vectorized = True
    sends_to = ()
    score = staticmethod(share)

    def __init__(self, context: Context) -> None:
        self._context = context
        self._analyser = context.analyser()
        self.signature = f"{self._analyser.signature}|strict|numbers:skipped|empty:rejected"
        if getattr(self._analyser, "accepts_nonsense", False):
            context.warn(
                "fst-accepts-anything",
                "The analyser accepts random strings of letters, so FST acceptance is left out. "
                "Give a strict analyser with --fst, not a guesser.",
            )
            raise Unavailable("the analyser accepts any string")

    def rows(self, segments: Sequence[Segment]) -> list[tuple[int, int]]:
        return [_row(*each) for each in analysed(self._analyser, segments)]

    def details(self, segments: Sequence[Segment]) -> Details:
        found = list(analysed(self._analyser, segments))
        words = [word for output, _ in found for word in output]
        verdicts = Counter(map(verdict, words))
        counted = sum(_row(*each)[1] for each in found)
        own = Counter(verdict(word) for _, references in found for r in references for word in r)
        rates = {
            "relaxed": _rate(verdicts["accepted"] + verdicts["relaxed"], counted),
            "references": _rate(own["accepted"], own.total() - own["skipped"]),
        }
        if (fit := rates["references"]) is not None and fit < _POOR_FIT:
            self._context.warn(
                "fst-poor-fit",
                f"The analyser accepts only {fit:.0%} of the references' words, so the scores that "
                "use it say little. Check that it is an analyser, not a generator, and is for "
                "this language and spelling.",
            )
        rejected = Counter(w.text for w in words if verdict(w) in ("rejected", "relaxed"))
        commonest = sorted(rejected.items(), key=lambda item: (-item[1], item[0]))[:_LISTED]
        return Details(
            note="; ".join(f"{k} {rate:.2f}" for k, rate in rates.items() if rate is not None),
            summary=rates | {"rejected": [{"word": w, "count": n} for w, n in commonest]},
            entries=[
                [[word.text, verdict(word), [a.text for a in word.analyses[:3]]] for word in output]
                for output, _ in found
            ],
        )


def _row(output: Words, references: list[Words]) -> tuple[int, int]:
    if verdicts := [v for v in map(verdict, output) if v != "skipped"]:
        return verdicts.count("accepted"), len(verdicts)
    # Saying nothing must not pay. Only numbers, where only numbers are wanted, count for nothing.
    wanted = [sum(not is_number(word.text) for word in words) for words in references]
    return 0, 0 if output and 0 in wanted else max([1, *wanted])


def _rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None
