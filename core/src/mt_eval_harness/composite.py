"""The composite score and its tiers."""

import math
from collections.abc import Mapping
from typing import Any

__all__ = ["TIERS", "WEIGHTS", "headline", "shown", "tier"]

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


def tier(composite: float) -> str:
    # The allowance is for rounding in the weighted sum: all parts at 0.7 must give 0.7.
    return max((name for name in TIERS if composite + 1e-12 >= TIERS[name]), key=TIERS.__getitem__)


def shown(composite: float, digits: int = 2) -> str:
    """The composite rounded for display, but never up into the next tier."""
    rounded = round(composite, digits)
    if tier(rounded) != tier(composite):
        rounded = math.floor(composite * 10**digits) / 10**digits
    return f"{rounded:.{digits}f}"


def headline(log: Mapping[str, Any]) -> str:
    """The composite with its tier and every caveat, such as "0.31 (Emerging), 2 of 5 metrics"."""
    scores = log["scores"]
    if scores["composite"] is None:
        unscored = any(warning["code"] == "unscored" for warning in log["warnings"])
        return "unscored, with no references" if unscored else "not computed"
    mark = ", not above chance" if log["chance"]["above_chance"] is False else ""
    parts = [f"{shown(scores['composite'])} ({tier(scores['composite'])}{mark})"]
    if (used := sum(scores.get(key) is not None for key in WEIGHTS)) < len(WEIGHTS):
        parts.append(f"{used} of {len(WEIGHTS)} metrics")
    if log["status"] != "complete":
        parts.append("partial run")
    return ", ".join(parts)
