"""What a review found, as `review results --json` prints it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import attrs

from mt_eval_harness.comparison import rank_rows
from mt_eval_harness.text import counted, repeat_key, short_list
from mt_eval_review import agreement, store
from mt_eval_review.plan import Plan
from mt_eval_review.progress import Progress
from mt_eval_review.ratings import Ratings
from mt_eval_review.scores import scores

FORMAT = "mt-eval-review-results/1"
KEYS = {question: f"speaker_{question}" for question in store.SCORES}

_FEWEST_ENTRIES = 20
_LOW_AGREEMENT = 0.2

Data = Mapping[str, Any]


def not_to_be_shared(ids: Sequence[int | str]) -> str:
    return (
        f"Reviewers marked {counted(len(ids), 'entry')} as not to be shared (id "
        f"{short_list(ids, 20)}). That makes the corpus and its logs local-only. "
        "`mt-eval review corrections` writes a corpus that you can go on with."
    )


class Results:
    """The folder is read once, so that answers which arrive meanwhile change nothing."""

    def __init__(self, folder: Path) -> None:
        self.plan = plan = Plan.read(folder)
        with store.opened(folder) as opened:
            self.ratings = ratings = Ratings.among(opened.answers(), plan)
            private = {plan.item_on(screen).position for screen in opened.private_screens()}
            self._progress = {r.id: Progress.of(opened, plan, r) for r in opened.reviewers()}
        in_order = sorted(plan.items, key=lambda item: item.position)
        self.private = [item.id for item in in_order if item.position in private]
        self.scores = {q: scores(plan, ratings.of[q], ratings.scale) for q in store.SCORES}

    def raters(self, question: str) -> int:
        return len({rating.reviewer for rating in self.ratings.of[question]})

    def as_data(self) -> dict[str, Any]:
        ids, meaning = [run.run_id for run in self.plan.runs], self.scores["meaning"]
        by_mean = sorted(meaning.means, key=lambda run: -meaning.means[run])
        order = self._ranked["meaning"].get("order", [ids[run] for run in by_mean])
        order = list(dict.fromkeys([*order, *ids]))
        return {
            "format": FORMAT,
            "corpus": self.plan.corpus,
            "ranked_by": KEYS["meaning"],
            "order": order,
            "winner": self._winner,
            "verdict": " ".join(self.verdict),
            "answer": self.verdict[0],
            "caveats": self.verdict[1:],
            "scale": list(self.ratings.scale),
            "drawn": len(self.plan.items),
            "entries": len(meaning.positions) + meaning.left_out,
            "entries_needed": self._needed,
            "speakers": self.raters("meaning"),
            "runs": [self.figures(ids.index(run_id)) for run_id in order],
            "agreement": {key: self._agreement(question) for question, key in KEYS.items()},
            "agreement_is_of_repeats": not agreement.between_reviewers(self.ratings.of["meaning"]),
            "metric_agreement": agreement.with_metrics(self.plan, self.ratings.of["meaning"]),
            "not_to_be_shared": self.private,
            "reviewers": list(map(self._reviewer, self._progress)),
        }

    @cached_property
    def _ranked(self) -> dict[str, Data]:
        """By question, what `compare` would say of the runs that have ratings."""
        ranked: dict[str, Data] = {}
        by_position = {item.position: item for item in self.plan.items}
        for question, key in KEYS.items():
            runs = [
                attrs.asdict(self.plan.runs[run]) | {"rows": {key: rows}, "chance_rows": {}}
                for run, rows in self.scores[question].rows.items()
            ]
            items = (by_position[position] for position in self.scores[question].positions)
            repeats = [repeat_key(item.source, item.references) for item in items]
            ranked[question] = rank_rows(runs, [key], repeat_keys=repeats) if runs else {}
        return ranked

    def figures(self, number: int) -> dict[str, Any]:
        run = self.plan.runs[number]
        found: dict[str, Any] = {}
        intervals: dict[str, Any] = {}
        for question, key in KEYS.items():
            ranked = [
                r for r in self._ranked[question].get("runs", ()) if r["run_id"] == run.run_id
            ]
            found[key] = self.scores[question].means.get(number)
            intervals[key] = None
            for own in ranked:
                found[key], intervals[key] = own["scores"][key], own["intervals"][key]
        return {
            "run_id": run.run_id,
            "name": run.name,
            "scores": found,
            "intervals": intervals,
            "rated": self.scores["meaning"].rated.get(number, 0),
        }

    def _reviewer(self, id_: str) -> dict[str, Any]:
        own = {q: [r for r in self.ratings.of[q] if r.reviewer == id_] for q in KEYS}
        meaning = own["meaning"]
        return attrs.asdict(self._progress[id_]) | {
            "mean": fmean(rating.value for rating in meaning) if meaning else None,
            "repeats": len(agreement.repeats(meaning)),
            "consistency": {KEYS[q]: agreement.alpha(agreement.repeats(own[q])) for q in KEYS},
        }

    def _agreement(self, question: str) -> float | None:
        ratings = self.ratings.of[question]
        is_shared = agreement.between_reviewers(self.ratings.of["meaning"])
        return agreement.alpha(
            agreement.between_reviewers(ratings) if is_shared else agreement.repeats(ratings)
        )

    @property
    def _unrated(self) -> list[str]:
        rated = self.scores["meaning"].rated
        return [run.name for n, run in enumerate(self.plan.runs) if n not in rated]

    @property
    def _winner(self) -> str | None:
        return None if self._unrated else self._ranked["meaning"].get("winner")

    @property
    def _needed(self) -> int | None:
        """About how many rated entries would name a winner."""
        ranked, meaning = self._ranked["meaning"], self.scores["meaning"]
        if len(meaning.positions) < _FEWEST_ENTRIES and not self._winner:
            fewest = _FEWEST_ENTRIES
        else:
            fewest = None
        for test in ranked.get("pairs", ()):
            if {test["a"], test["b"]} == set(ranked["order"][:2]):
                return test["entries_needed"] or fewest
        return fewest

    @cached_property
    def verdict(self) -> list[str]:
        """The answer, and then its caveats."""
        meaning, ranked = self.scores["meaning"], self._ranked["meaning"]
        if not meaning.means:
            return [
                "No winner: there are no ratings yet. With too few, none can be named: about "
                f"{_FEWEST_ENTRIES} rated entries are needed at least, and more for close runs."
            ]
        if meaning.is_confounded:
            return [
                "No winner: no reviewer rated all the runs where they differ, and too few ratings "
                "link them. A harsh reviewer or a hard entry could explain the order.",
                "The scores are plain means. Ask a reviewer to rate every run on about "
                f"{_FEWEST_ENTRIES} more entries.",
            ]
        if self._unrated:
            answer = [f"No winner: nobody has rated {short_list(self._unrated)} itself."]
        else:
            answer = [ranked["answer"], *ranked["caveats"]]
        return [*answer, *self._shortfall(), *self.doubts()]

    def _shortfall(self) -> Iterator[str]:
        size, drawn = len(self.scores["meaning"].positions), len(self.plan.items)
        if not (needed := self._needed):
            return
        yield f"There are too few ratings so far: about {needed - size:,} more entries are needed."
        if needed > self.plan.size:
            yield (
                f"The corpus has only {self.plan.size:,}. Another reviewer may help, or the runs "
                "may be too close to tell apart."
            )
        elif needed > drawn:
            yield f"This review drew only {drawn:,}. Add reviewers, or draw more in a new one."

    def doubts(self) -> Iterator[str]:
        """What weakens any verdict from these ratings."""
        meaning, (low, high) = self.scores["meaning"], self.ratings.scale
        if len(meaning.positions) < _FEWEST_ENTRIES:
            yield (
                f"The ratings cover only {counted(len(meaning.positions), 'entry')}. With fewer "
                f"than {_FEWEST_ENTRIES}, the intervals are too narrow to trust."
            )
        if meaning.left_out:
            yield (
                f"The ratings of {counted(meaning.left_out, 'entry')} are left out, since no "
                "reviewer rated all the runs there, and too few ratings link the rest."
            )
        most = max(meaning.rated.values())
        for run, count in meaning.rated.items():
            if count < most / 2:
                name = self.plan.runs[run].name
                yield f"{name} has ratings on only {count:,} entries, where another has {most:,}."
        if self.raters("meaning") == 1:
            yield "These are one reviewer's ratings, and other speakers may judge otherwise."
        elif (alpha := self._agreement("meaning")) is not None and alpha < _LOW_AGREEMENT:
            yield f"The ratings of one output agree little with each other (alpha {alpha:.2f})."
        if self.ratings.is_mixed:
            yield f"The ratings were on several scales, and were all put on {low:g} to {high:g}."
        best = max(run["scores"][KEYS["meaning"]] for run in self._ranked["meaning"]["runs"])
        if best < (low + high) / 2:
            yield "Even the best run is rated below the middle of the scale for meaning."
        fluent = self._ranked["fluency"].get("winner")
        if fluent and fluent != self._ranked["meaning"]["order"][0]:
            name = next(run.name for run in self.plan.runs if run.run_id == fluent)
            yield f"For fluency, {name} is rated best. Natural words can still be the wrong ones."
