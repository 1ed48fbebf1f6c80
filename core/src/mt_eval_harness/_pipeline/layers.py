"""A pipeline as its log describes it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._convert import option_types
from mt_eval_harness._convert.json_values import amount
from mt_eval_harness._log.model import Layer, Totals, Usage
from mt_eval_harness._pipeline.guard import Meter
from mt_eval_harness._pipeline.pipeline import Part, Pipeline
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins.registry import singular

_ADDED_UP = ("requests", "spent_usd", "replayed")  # other numbers may be no counts


def layers_of(pipeline: Pipeline, session: Session) -> list[Layer]:
    """With what its parts have said so far."""
    method, *stages = (_layer(part, session) for part in pipeline.parts)
    is_renamed = pipeline.asked_model != pipeline.model
    return [attrs.evolve(method, asked_model=pipeline.asked_model if is_renamed else None), *stages]


def _layer(part: Part, session: Session) -> Layer:
    fields = option_types.fields(part.options and type(part.options))
    return Layer(
        kind=singular(part.component.kind),
        name=part.name,
        distribution=part.component.distribution,
        version=part.component.version,
        code=part.identity.code,
        files=part.identity.files(),
        ignored=sorted(getattr(part.instance, "ignored", ())),
        options=session.storable(part.options or {}),
        outside_fingerprint=[field.name for field in fields if _is_outside(field, part.options)],
        sends_to=session.storable(part.traits.sends_to),
        fingerprint=part.fingerprint,
        details=part.details,
    )


def _is_outside(field: "attrs.Attribute[Any]", options: Any) -> bool:
    """A file enters the fingerprint as a resource, by its content and not its path."""
    values = option_types.leaves(getattr(options, field.name), "").values()
    only_files = bool(values) and all(isinstance(value, Path) for value in values)
    return only_files or not field.metadata.get("fingerprint", True)


def of_all_folds(folds: Sequence[Layer]) -> Layer:
    """One part, as it was in each fold. The first's fingerprint stands for them all."""
    details = [dict(layer.details) for layer in folds]
    if len(folds) < 2 or not any(details):
        return attrs.evolve(folds[0], files=folds[-1].files)
    whole: dict[str, Any] = {}
    if lines := [line for own in details for line in own.pop("material", ())]:
        whole["material"] = list(dict.fromkeys(lines))
    for key in _ADDED_UP:
        if amounts := [amount(own[key]) for own in details if key in own]:
            whole[key] = None if None in amounts else sum(filter(None, amounts))
    return attrs.evolve(folds[0], files=folds[-1].files, details=whole | {"folds": details})


def totals_of(meter: Meter, method: Layer) -> Totals:
    """The method's own details know best what was really sent."""
    used, own = Usage.total(list(meter.usage.values())), method.details
    return Totals(
        requests=amount(own.get("requests", meter.calls)),
        prompt_tokens=used.prompt_tokens or 0,
        completion_tokens=used.completion_tokens or 0,
        cost_usd=used.cost_usd,
        spent_usd=amount(own.get("spent_usd", used.cost_usd)),
        replayed=amount(own.get("replayed", 0)),
    )
