"""Which run is best, and how sure that is, in words that need no statistics.

Every place that names a winner shows what is decided here.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import Any

import attrs

from mt_eval_harness._compare.statistics.traits import direction, lead_metrics
from mt_eval_harness._log.model import Chance, SourceWords
from mt_eval_harness._metrics.chance import POOR_FIT
from mt_eval_harness._metrics.marks import MARK_CODES
from mt_eval_harness._scoring.matrix import RowMatrix, covered
from mt_eval_harness.composite import LABELS, shown
from mt_eval_harness.text import short_list

_COIN_TOSS = 2  # chrF++ points; see "How far to trust a verdict" in docs/reference/comparing.md
_MOSTLY, _MANY, _SOME = 0.5, 0.25, 0.1
NOT_ABOVE_CHANCE = "not above chance"
_DOUBTS = {
    "leak": "{} had the references to hand, so its scores are too high.",
    "edited": "The log of {} was edited.",
    "partial": "{} stopped early, so only the entries that it reached are compared.",
}


@attrs.frozen(eq=False)
class Entrant:
    """All that a verdict needs of a run. It holds no text."""

    run_id: str
    name: str
    matrix: RowMatrix
    chance: Chance
    copied_source: float
    source_words: SourceWords | None
    warnings: Collection[str]
    """Their codes."""
    cost_of_marks: float | None = None
    """In points of chrF++, if it is known."""
    rated_lower: str | None = None
    scores: Mapping[str, float | None] = attrs.field(init=False)

    @scores.default
    def _scores(self) -> Mapping[str, float | None]:
        return self.matrix.overall()

    @property
    def cannot_win(self) -> str | None:
        if self.rated_lower:
            return self.rated_lower
        if self.copied_source > _MOSTLY:
            return "mostly copies the source"
        if "added-source" in self.warnings:
            return "adds the source to its outputs"
        return NOT_ABOVE_CHANCE if self.chance.above_chance is False else None

    def plainer_among(self, others: Iterable["Entrant"]) -> "Entrant | None":
        """A run that it beats, if at all, with nothing but words of the source."""
        plainer = (r for r in others if self.only_adds_to(r) or self.only_copies_more_than(r))
        return next(plainer, None)

    def only_adds_to(self, other: "Entrant") -> bool:
        """Whether its outputs are the other's with more words of the source, many of them wrong."""
        own, theirs = self.source_words, other.source_words
        if not (own and theirs and own.rest == theirs.rest):
            return False
        wrong, right = own.foreign - theirs.foreign, own.shared - theirs.shared
        return wrong > 0 and wrong >= _MANY * (wrong + right)

    def only_copies_more_than(self, other: "Entrant") -> bool:
        """Whether it differs from the other mostly where it gives the source as its output."""
        if "chrf_plus_plus" not in self.matrix.metrics:  # its rows change with almost any text
            return False
        own, theirs = (run.matrix.rows("chrf_plus_plus") for run in (self, other))
        changed = (own != theirs).any(axis=1).mean()
        return bool(0 < (1 - _MANY) * changed <= self.copied_source - other.copied_source)


def best_first(
    entrants: Sequence[Entrant], key: str, may_be_first: Sequence[bool]
) -> list[Entrant]:
    """A run that adds the source to its outputs does not come first by a hair."""
    sign = direction(entrants[0].matrix, key)
    order = sorted(entrants, key=lambda entrant: -sign * (entrant.scores[key] or 0))
    if key == "lead" and "added-source" in order[0].warnings:
        level = [run for run, may in zip(entrants, may_be_first, strict=True) if may]
        first = next((run for run in order if run in level and not run.cannot_win), order[0])
        order.sort(key=lambda entrant: entrant is not first)
    return order


@attrs.frozen
class Verdict:
    order: Sequence[Entrant]
    key: str
    label: str
    tests: Sequence[Mapping[str, Any]]
    has_composite: bool

    @property
    def winner(self) -> Entrant | None:
        first = self.order[0]
        return None if self.cannot_win(first) or self._unbeaten() else first

    @property
    def _is_decided(self) -> bool:
        """Whether it is by a metric that decides, which the tricks of the others do not move."""
        traits = self.order[0].matrix.metrics.get(self.key)
        return bool(traits and traits.decides)

    def cannot_win(self, run: Entrant) -> str | None:
        if self._is_decided:
            return None
        if run is self.order[0] and not run.cannot_win and (plainer := self._plainer()):
            return f"only {plainer.name} with more of the source"
        return run.cannot_win

    def _plainer(self) -> Entrant | None:
        return None if self._is_decided else self.order[0].plainer_among(self.order[1:])

    @property
    def first_by_lead(self) -> Entrant:
        return max([self.order[0], *(run for run in self.order if not run.cannot_win)], key=_lead)

    def _test(self, other: Entrant) -> Mapping[str, Any]:
        both = {self.order[0].run_id, other.run_id}
        return next(t for t in self.tests if {t["a"], t["b"]} == both)

    def _unbeaten(self) -> list[Entrant]:
        """The runs that the first is not significantly ahead of."""
        return [other for other in self.order[1:] if not self._test(other)["significant"]]

    def answer(self) -> str:
        first, *others = self.order
        by = "" if self.key == "lead" else f" by {self.label}"
        if not self._is_decided and all(run.chance.above_chance is False for run in self.order):
            return "No winner: no run is above chance. Unrelated sentences would score as well."
        if first.cannot_win and not self._is_decided:
            return f"No winner: {first.name} scores highest{by}, but it {_fault(first)}."
        if not others:
            return f"{first.name} is the only run, so there is none to rank it against."
        if plainer := self._plainer():
            return (
                f"No clear winner: {first.name} scores highest{by}, but it is only {plainer.name} "
                "with more words left as in the source. Some of those are names or loans, and earn "
                "points. Ask speakers whether they help."
            )
        if not (unbeaten := self._unbeaten()):
            rivals = others[0].name if len(others) == 1 else "every other run"
            return (
                f"{first.name} is the best run{by}. It is ahead of {rivals} by more than luck "
                "would explain."
            )
        rivals, test = short_list([run.name for run in unbeaten], 3), self._test(unbeaten[0])
        start = f"No clear winner: {first.name} comes first{by}"
        if self.cannot_win(unbeaten[0]):
            return f"{start}, but is not clearly ahead of {rivals}."
        if not test["entries_needed"]:
            return f"No clear winner: {first.name} and {unbeaten[0].name} score the same{by}."
        return (
            f"{start}, but luck could explain its edge over {rivals}. If the edge is real, about "
            f"{test['entries_needed']:,} entries would show it."
        )

    def caveats(self) -> Iterator[str]:
        first = self.order[0]
        yield from self._of_a_decision() if self._is_decided else self._of_automatic_scores()
        for code, doubt in _DOUBTS.items():
            runs = self.order if code == "partial" else [first]
            yield from (doubt.format(run.name) for run in runs if code in run.warnings)
        if exposed := [run.name for run in self.order if "seen-by-llms" in run.warnings]:
            yield (
                f"LLMs have probably seen this corpus in training, so {short_list(exposed, 3)} may "
                "score higher here than on new text."
            )
        # It can have moved the order only if it is ahead of a run that had no such help.
        helped = ["cross-validated" in run.warnings for run in self.order]
        if trained := [
            r.name for n, r in enumerate(self.order) if helped[n] and not all(helped[n:])
        ]:
            yield (
                f"Cross-validated, and so trained on the rest of this corpus: "
                f"{short_list(trained, 3)}. Such a score is an estimate, and favours a run over "
                "one that has seen none of the corpus."
            )
        is_unknown = first.chance.above_chance is None and first.chance.composite is not None
        if is_unknown and not self._is_decided:
            yield "There are too few entries to tell whether it is above chance."

    def _of_a_decision(self) -> Iterator[str]:
        first = self.order[0]
        size = len(covered([run.matrix for run in self.order], self.key)[0].values)
        if size < len(first.matrix.values):
            yield f"That score covers {size:,} of the {len(first.matrix.values):,} entries."
        if first.cannot_win:
            yield f"Read the outputs of {first.name}: by the automatic checks, it {_fault(first)}."
        if lead_metrics(first.matrix) and (best := self.first_by_lead) is not first:
            yield f"The automatic scores would put {best.name} first."

    def _of_automatic_scores(self) -> Iterator[str]:
        first, *others = self.order
        yield from self._other_order()
        yield from self._by_chrf()
        close = [run for run in others if self._could_pass(run, 0)]
        if adding := [run.name for run in close if "added-source" in run.warnings]:
            yield f"A run that adds the source to its outputs cannot win: {short_list(adding, 3)}."
        marked = [
            run.name
            for run in others
            if not MARK_CODES.isdisjoint(run.warnings) and self._could_pass(run, run.cost_of_marks)
        ]
        if marked:
            yield (
                "Another tool's marks lower the scores of "
                f"{short_list(marked, 3)}. Remove them and compare again: the order may change."
            )
        by_copies = first.copied_source * (first.scores.get("chrf_plus_plus") or 0)
        is_close = any(self._could_pass(run, by_copies) for run in others)
        if _SOME <= first.copied_source <= _MOSTLY and is_close:
            yield (
                f"{first.copied_source:.0%} of the outputs of {first.name} only copy the source, "
                "which earns points for names and loans."
            )
        if any(POOR_FIT in run.warnings for run in self.order):
            poor = "The analyser accepts under half of the references' words, so its metrics"
            if self.key == "lead":
                yield f"{poor} decide nothing: the lead is over {lead_basis(first.matrix)} alone."
            else:
                yield f"{poor} say little."

    def _could_pass(self, run: Entrant, points: float | None) -> bool:
        """Whether so many more points of chrF++ might put it level with the first."""
        own, best = (each.scores.get("chrf_plus_plus") for each in (run, self.order[0]))
        return own is None or best is None or points is None or own + points > best - _COIN_TOSS

    def _other_order(self) -> Iterator[str]:
        """Where the composite and the lead disagree."""
        if self.key == "lead" and self.has_composite:
            swapped = (
                (ahead, behind)
                for ahead, behind in combinations(self.order, 2)
                if _composite(behind) > _composite(ahead) and _lead(behind) < _lead(ahead)
            )
            for ahead, behind in islice(swapped, 1):
                if ahead is self.order[0]:
                    yield _why_behind(ahead, behind)
                else:
                    yield (
                        f"Lower down, the composite would put {behind.name} above {ahead.name}, "
                        "since it also counts points that unrelated sentences would earn."
                    )
        if self.key == "composite" and (best := self.first_by_lead) is not self.order[0]:
            yield f"By the lead over chance, {best.name} would come first."
            yield _why_behind(best, self.order[0])

    def _by_chrf(self) -> Iterator[str]:
        first, *others = self.order
        if (score := first.scores.get("chrf_plus_plus")) is None or first.cannot_win:
            return
        gaps = {run: score - (run.scores["chrf_plus_plus"] or 0) for run in others}
        gaps = {run: gap for run, gap in gaps.items() if not run.cannot_win}
        # A run with the same counts on every entry is taken for a repeat, not one to ask about.
        differing = [run for run in gaps if (run.matrix.values != first.matrix.values).any()]
        if close := [run.name for run in differing if abs(gaps[run]) < _COIN_TOSS]:
            yield (
                f"{first.name} is under {_COIN_TOSS} chrF++ points from {short_list(close, 3)}. "
                "At that distance people agree with the order no more often than a coin would, so "
                "ask speakers to review the translations."
            )
        higher = [run.name for run, gap in gaps.items() if gap <= -_COIN_TOSS]
        if higher and self.key == "lead":
            yield (
                f"chrF++ alone prefers {short_list(higher, 3)}. Extra words can raise chrF++, so "
                "read the translations, or ask speakers to review them."
            )


def _fault(run: Entrant) -> str:
    reason = str(run.cannot_win)
    return f"is {reason}" if reason.startswith(("not", "behind")) else reason


def _composite(run: Entrant) -> float:
    return run.scores["composite"] or 0


def _lead(run: Entrant) -> float:
    """A run with no chance rows may still have a chance level."""
    if (lead := run.scores.get("lead")) is not None:
        return lead
    return 0 if run.chance.composite is None else _composite(run) - run.chance.composite


def _why_behind(ahead: Entrant, behind: Entrant) -> str:
    higher, lower = (shown(_composite(run), 3) for run in (behind, ahead))
    start = f"{behind.name} has a higher composite than {ahead.name} ({higher} against {lower})"
    counted_in = lead_metrics(ahead.matrix)
    if counted_in and any(key in LABELS and key not in counted_in for key in ahead.matrix.metrics):
        return f"{start}, but not a higher lead over chance on the metrics that count here."
    more, less = (f"{_composite(run) - _lead(run):.3f}" for run in (behind, ahead))
    return (
        f"{start}. That comes from real or common words, which earn points whatever they say: its "
        f"outputs score {more} even against unrelated sentences, where the other's score {less}."
    )


def lead_basis(matrix: RowMatrix) -> str:
    return " and ".join(LABELS[key] for key in lead_metrics(matrix)) or "no metric"
