"""FST acceptance: the share of output words that have a strict analysis."""

from collections import Counter
from collections.abc import Sequence

from mt_eval_fst_gate.analyser import is_number
from mt_eval_fst_gate.words import Words, analysed, check_fit, share, verdict
from mt_eval_harness.context import Context
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.metrics import Details, Segment

_LISTED = 30


class Acceptance:
    """Share of output words that the analyser accepts, 0 to 1.

    A row is the accepted words and the counted ones.
    """

    label = "FST acceptance"
    explanation = (
        "The share of the words that the analyser knows as words of the language, from 0 to 1. "
        "It does not ask whether they are the right words."
    )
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
        rates = {
            "relaxed": (verdicts["accepted"] + verdicts["relaxed"]) / counted if counted else None,
            "references": check_fit(found, self._context),
        }
        rejected = Counter(w.text for w in words if verdict(w) in ("rejected", "relaxed"))
        commonest = sorted(rejected.items(), key=lambda item: (-item[1], item[0]))[:_LISTED]
        return Details(
            note="; ".join(f"{k} {rate:.2f}" for k, rate in rates.items() if rate is not None),
            summary=rates | {"rejected": [{"word": w, "count": n} for w, n in commonest]},
            entries=[_listed(output) for output, _ in found],
            references=[list(map(_listed, references)) for _, references in found],
        )


def _listed(words: Words) -> list[list[object]]:
    return [[word.text, verdict(word), [a.text for a in word.analyses[:3]]] for word in words]


def _row(output: Words, references: list[Words]) -> tuple[int, int]:
    if verdicts := [v for v in map(verdict, output) if v != "skipped"]:
        return verdicts.count("accepted"), len(verdicts)
    # Saying nothing must not pay. Only numbers, where only numbers are wanted, count for nothing.
    wanted = [sum(not is_number(word.text) for word in words) for words in references]
    return 0, 0 if output and 0 in wanted else max([1, *wanted])
