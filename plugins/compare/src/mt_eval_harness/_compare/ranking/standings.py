"""Ranking entrants: their figures, every test between them, and the verdict."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

from mt_eval_harness._compare.ranking.verdict import Entrant, Verdict, best_first
from mt_eval_harness._compare.statistics.ranking import rank
from mt_eval_harness._compare.statistics.traits import direction, lead_metrics
from mt_eval_harness._metrics.significance import TRIALS
from mt_eval_harness._scoring.matrix import RowMatrix, covered
from mt_eval_harness.errors import InputError

TERMS = {
    "composite": "A blend of up to five scores, from 0 to 1. A higher one is not always a better "
    "translation, since valid or common words earn points whatever they say.",
    "chance": "What the same translations score when each is checked against an unrelated "
    "sentence. Anyone can earn that much without translating. It is a score, not a probability.",
    "lead": "The lead over chance is the composite less its chance level: the part that a run "
    "earns by translating the right sentence. 0 means that nothing was translated.",
    "tier": "A name for a range of the composite: Baseline, Emerging (from 0.30), Functional "
    "(0.50), Deployable (0.70) and Fluent (0.85). A run that is not above chance is Baseline. A "
    "tier says how close a run comes to the references: only speakers can say that it is usable.",
    "analyser": "A program that knows the words of the language and their grammar, also called an "
    "FST. It can reject a good word that it has not been taught.",
    "reference": "A person's translation of the sentence, against which the runs are checked.",
    "range": "Where the score would probably lie on other sentences of the same kind (a 95% "
    "interval). Two ranges can overlap although one run is clearly ahead, because the runs are "
    "compared sentence by sentence, and a hard sentence is hard for both.",
}


class Ratings(NamedTuple):
    key: str
    signature: str
    matrix: RowMatrix


def with_ratings(entrants: Sequence[Entrant], ratings: Sequence[Ratings | None]) -> list[Entrant]:
    """Where only some runs were rated, one that was rated clearly lower still cannot win."""
    found = list(entrants)
    for signature in {own.signature for own in ratings if own and None in ratings}:
        rated = {n: own for n, own in enumerate(ratings) if own and own.signature == signature}
        key, _, matrix = next(iter(rated.values()))
        figures, _ = rank(covered([own.matrix for own in rated.values()], key), [key])
        by_run, sign = dict(zip(rated, figures, strict=True)), direction(matrix, key)
        best = entrants[max(by_run, key=lambda n: sign * by_run[n]["scores"][key])]
        why = f"behind {best.name} by the {matrix.metrics[key].label} score"
        for n in (n for n, own in by_run.items() if own["ranks"][key][0] > 1):
            found[n] = attrs.evolve(found[n], rated_lower=why)
    return found


def standings(
    entrants: Sequence[Entrant],
    asked: Sequence[str] | None,
    has_composite: bool,
    caveats: Sequence[str] = (),
) -> dict[str, Any]:
    """The keys of a comparison that need no text. The first of `asked` ranks the runs."""
    matrix = entrants[0].matrix
    keys = [
        key
        for key in (dict.fromkeys(asked) if asked else entrants[0].scores)
        if all(entrant.scores.get(key) is not None for entrant in entrants)
        and (has_composite or key != "composite")
    ]
    if not keys:
        raise InputError("These runs share no metric. Score them alike with `mt-eval test LOG`.")
    deciding = [key for key in keys if key in matrix.metrics and matrix.metrics[key].decides]
    ranked_by = keys[0] if asked else _first_of([*deciding, "lead", "chrf_plus_plus"], keys)
    figures, tests = _figures([entrant.matrix for entrant in entrants], keys, deciding)
    for test in tests:
        test |= {"a": entrants[test["a"]].run_id, "b": entrants[test["b"]].run_id}
    order = best_first(entrants, ranked_by, [run["ranks"][ranked_by][0] == 1 for run in figures])
    about = {key: _about(matrix, key) for key in keys}
    own = [t for t in tests if t["metric"] == ranked_by and order[0].run_id in (t["a"], t["b"])]
    label = "the composite" if ranked_by == "composite" else about[ranked_by]["label"]
    label = f"the {label} score" if ranked_by in deciding else label
    verdict = Verdict(order, ranked_by, label, own, has_composite)
    sentences = [verdict.answer(), *verdict.caveats(), *caveats]
    return {
        "ranked_by": ranked_by,
        "order": [entrant.run_id for entrant in order],
        "winner": verdict.winner and verdict.winner.run_id,
        "verdict": " ".join(sentences),
        "answer": sentences[0],
        "caveats": sentences[1:],
        "first_by_lead": verdict.first_by_lead.run_id if ranked_by == "composite" else None,
        "lead_metrics": lead_metrics(matrix),
        "trials": TRIALS,
        "metrics": about,
        "runs": [
            {
                "run_id": entrant.run_id,
                "name": entrant.name,
                "cannot_win": verdict.cannot_win(entrant),
                **own,
            }
            for entrant, own in zip(entrants, figures, strict=True)
        ],
        "pairs": tests,
    }


def _figures(
    matrices: Sequence[RowMatrix], keys: Sequence[str], deciding: Sequence[str]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """A metric that decides is tested alone, so that no other metric or entry moves its verdict."""
    figures, tests = rank(matrices, [key for key in keys if key not in deciding])
    for key in deciding:
        own_figures, own_tests = rank(covered(matrices, key), [key])
        tests += own_tests
        for run, own in zip(figures, own_figures, strict=True):
            for kind in run:
                run[kind] |= own[kind]
    return figures, tests


def _first_of(preferred: Sequence[str], keys: Sequence[str]) -> str:
    return next((key for key in preferred if key in keys), keys[0])


def _about(matrix: RowMatrix, key: str) -> dict[str, Any]:
    if traits := matrix.metrics.get(key):
        names = "label", "scale", "higher_is_better", "explanation"
        return {name: getattr(traits, name) for name in names}
    return {"label": key.title(), "scale": 1, "higher_is_better": True, "explanation": TERMS[key]}
