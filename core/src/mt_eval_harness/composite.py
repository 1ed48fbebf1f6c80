"""The composite score and its tiers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs

if TYPE_CHECKING:
    from mt_eval_harness._log.model import Head

__all__ = [
    "TIERS",
    "WEIGHTS",
    "headline",
    "marked_tier",
    "own_metrics",
    "shown",
    "switched_off",
    "tier",
    "tier_with_doubts",
]

WEIGHTS = {
    "chrf_plus_plus": 0.30,
    "fst_acceptance_rate": 0.25,
    "exact_match_rate": 0.15,
    "morphological_accuracy": 0.15,
    "semantic_score": 0.15,
}
TIERS = {"Baseline": 0.0, "Emerging": 0.30, "Functional": 0.50, "Deployable": 0.70, "Fluent": 0.85}
LABELS = {
    "chrf_plus_plus": "chrF++",
    "fst_acceptance_rate": "FST acceptance",
    "exact_match_rate": "Exact match",
    "morphological_accuracy": "Morphological acc.",
    "semantic_score": "Semantic score",
}
SWITCHED_OFF = "not among --metrics"
"""What a log gives as the reason why such a metric is missing."""


TRIVIAL_LEAD = 0.02


def tier(composite: float, chance: Mapping[str, Any] | None = None) -> str:
    """`chance` is a log's. Whatever its composite, a run that is not above chance is Baseline."""
    above, lead = (chance.get("above_chance"), chance.get("lead")) if chance else (None, None)
    if above is False or (above is None and lead is not None and lead <= TRIVIAL_LEAD):
        return "Baseline"
    # The allowance is for rounding in the weighted sum: all parts at 0.7 must give 0.7.
    return max((name for name in TIERS if composite + 1e-12 >= TIERS[name]), key=TIERS.__getitem__)


def shown(composite: float, digits: int = 2) -> str:
    """The composite rounded for display, with more digits where fewer would reach the next tier."""
    while tier(round(composite, digits)) != tier(composite):
        digits += 1
    return f"{composite:.{digits}f}"


def switched_off(missing: Mapping[str, str]) -> list[str]:
    """The labels of the composite's metrics that the user left out."""
    return [label for key, label in LABELS.items() if missing.get(key) == SWITCHED_OFF]


def marked_tier(log: "Mapping[str, Any] | Head") -> str:
    """The tier with what casts doubt on it, such as "Baseline, not above chance"."""
    from mt_eval_harness._log.convert import head_of

    log = head_of(log)
    is_folded = "cross-validated" in log.warning_codes
    chance, is_short = attrs.asdict(log.chance), bool(switched_off(log.missing))
    return tier_with_doubts(log.scores["composite"] or 0, chance, is_short, is_folded)


def tier_with_doubts(
    composite: float, chance: Mapping[str, Any], has_metrics_off: bool, is_folded: bool = False
) -> str:
    """The same, for figures that are in no log."""
    doubts = {
        "not above chance": chance["above_chance"] is False,
        "with metrics switched off": has_metrics_off,
        "cross-validated": is_folded,
    }
    return ", ".join([tier(composite, chance), *filter(doubts.get, doubts)])


def headline(log: "Mapping[str, Any] | Head") -> str:
    """The composite with its tier and every caveat, such as "0.31 (Emerging), 2 of 5 metrics"."""
    from mt_eval_harness._log.convert import head_of

    log = head_of(log)
    scores = log.scores
    if scores["composite"] is None:
        unscored = "unscored" in log.warning_codes
        return "unscored, with no references" if unscored else "not computed"
    marked = marked_tier(log) if log.score("quality_tier") else "no tier without a chance level"
    parts = [f"{shown(scores['composite'])} ({marked})"]
    if (used := sum(scores.get(key) is not None for key in WEIGHTS)) < len(WEIGHTS):
        parts.append(f"{used} of {len(WEIGHTS)} metrics")
    if log.status != "complete":
        parts.append(f"{log.status} run")
    return ", ".join(parts)


def own_metrics(log: "Head") -> list[str]:
    """Those that a run chose in place of the composite, in its order."""
    chosen = log.config.metrics or () if switched_off(log.missing) else ()
    return [key for key in chosen if key in log.scoring.metrics]
