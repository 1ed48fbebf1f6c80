"""The optional attributes of methods, stages and metrics, with their defaults."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, Self

import attrs

from mt_eval_harness.composite import LABELS


def destinations(built: Any) -> list[str] | None:
    """The URLs or hosts that a component says it sends text to; None if it does not say."""
    places = getattr(built, "sends_to", None)
    places = places() if callable(places) else places
    if isinstance(places, str):
        return [places]
    return [str(place) for place in places] if isinstance(places, Iterable) else None


@attrs.frozen
class MethodTraits:
    """Of a method or a stage."""

    sends_to: list[str] | None
    uses_hints: Collection[str]
    scores_before: bool
    takes_placeholders: bool

    @classmethod
    def of(cls, built: Any) -> Self:
        return cls(
            sends_to=destinations(built),
            uses_hints=getattr(built, "uses_hints", None) or (),
            scores_before=bool(getattr(built, "scores_before", False)),
            takes_placeholders=bool(getattr(built, "takes_placeholders", False)),
        )


@attrs.frozen
class MetricTraits:
    """What a metric's class says, so that stored rows can be scored with no instance."""

    label: str
    scale: float
    higher_is_better: bool
    decides: bool
    explanation: str
    opt_in: bool
    compares_strings: bool
    vectorized: bool
    find: Callable[..., Any] | None
    score: Callable[[Any], Any]
    entry_score: Callable[[Any], Any]

    @classmethod
    def of(cls, key: str, metric: Any) -> Self:
        first_paragraph = (metric.__doc__ or "").strip().split("\n\n")[0]
        return cls(
            label=str(getattr(metric, "label", LABELS.get(key, key))),
            scale=getattr(metric, "scale", 1),
            higher_is_better=bool(getattr(metric, "higher_is_better", True)),
            decides=bool(getattr(metric, "decides", False)),
            explanation=" ".join(str(getattr(metric, "explanation", first_paragraph)).split()),
            opt_in=bool(getattr(metric, "opt_in", False)),
            compares_strings=bool(getattr(metric, "compares_strings", False)),
            vectorized=bool(getattr(metric, "vectorized", False)),
            find=getattr(metric, "find", None),
            score=metric.score,
            entry_score=getattr(metric, "entry_score", metric.score),
        )
