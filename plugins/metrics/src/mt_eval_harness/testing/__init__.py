"""Conformance checks for plugin authors. Each raises AssertionError, saying what is wrong."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mt_eval_harness._corpora.corpus import Corpus, Entry
from mt_eval_harness._log.model import Result
from mt_eval_harness._pipeline.context import build, options_for
from mt_eval_harness._pipeline.guard import Guard, Meter
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.registry import Component, Plugin, hook_manager, inspect_plugin
from mt_eval_harness._scoring.metric_set import checked_rows
from mt_eval_harness.config import RunConfig
from mt_eval_harness.metrics import Segment

__all__ = ["check_method", "check_metric", "check_plugin", "check_stage"]

_ENTRIES = (
    Entry(7, "The river is wide.", ("La rivière est large.",)),
    Entry("a-1", 'She said "go home",\nand left.', ("Elle a dit « rentre », puis est partie.",)),
    Entry(0, "Two cafés, 3 owls", ("Deux cafés, 3 hiboux", "Deux cafés, 3 chouettes")),
    Entry("twin", "The river is wide.", ("Le fleuve est large.",)),
)


def check_plugin(module: object) -> None:
    """The module's hooks are spelt right, run, and offer things of the right shape."""
    plugin = inspect_plugin(hook_manager(), module, Plugin("plugin", "plugin", "0"))
    _require(plugin.error is None, str(plugin.error))


def check_method(method: object, options: Mapping[str, Any] | None = None, **config: Any) -> None:
    """The class or object gives each entry one text under its own id. `config` is RunConfig's."""
    component, inputs = _prepared("methods", method, options, config)
    asyncio.run(_check_translation(_pipeline(inputs, component), inputs))


def check_stage(stage: type, options: Mapping[str, Any] | None = None, **config: Any) -> None:
    """The same for a stage around `copy-source`; and it passes on the inner method's failures."""
    component, inputs = _prepared("stages", stage, options, config)

    def around(inner: object) -> Pipeline:
        guard = Guard("the inner method", inner, inputs, Meter(inputs.session))
        wrapped = build(component, options_for(component, inputs), inputs, inputs.warnings, guard)
        return _pipeline(inputs, Component("methods", "the stage", wrapped, None, "0"))

    copy_source = inputs.session.registry.get("methods", "copy-source").factory()
    asyncio.run(_check_translation(around(copy_source), inputs))
    for result in asyncio.run(_translate(around(_Failing()))):
        _require(
            "on purpose" in (result.error or "") or bool(result.predicted),
            f"The inner method failed on id {result.id!r}, but the stage hid its error and "
            f"gave no translation of its own ({result.error}).",
        )


def check_metric(metric: object, options: Mapping[str, Any] | None = None, **config: Any) -> None:
    """Rows are sound and each depends on its own segment alone; `score` needs no instance."""
    component, inputs = _prepared("metrics", metric, options, config)
    built = build(component, options_for(component, inputs), inputs, inputs.warnings)
    outputs = [_ENTRIES[0].references[0], "", "Deux hiboux", "The river is wide."]
    segments = [Segment(e.source, e.references, p) for e, p in zip(_ENTRIES, outputs, strict=True)]
    try:
        rows = checked_rows(built, segments)
        totals = rows.sum(axis=0, keepdims=True)
        same_score = np.allclose(component.factory.score(totals[0]), built.score(totals[0]))
        alone = np.vstack([built.rows([segment]) for segment in reversed(segments)])[::-1]
    except (ValueError, TypeError, ArithmeticError, IndexError) as error:
        raise AssertionError(f"{component.name} (is `score` static?): {error}") from error
    _require(same_score, "`score` gives another result without the instance. Make it static.")
    _require(np.allclose(rows, alone), "A segment's row changes with the segments around it.")


class _Failing:
    async def translate(self, entries: Sequence[Any], config: object) -> list[dict[str, Any]]:
        return [{"id": entry["id"], "error": "failed on purpose"} for entry in entries]


def _prepared(
    kind: str, target: object, options: Mapping[str, Any] | None, config: dict[str, Any]
) -> tuple[Component, Inputs]:
    session = Session()
    component = loading.adopt(session.registry, kind, target)
    config.setdefault("cache", False)  # a check leaves no files, and sees no stored answers
    settings = RunConfig(**config, options={component.name: options or {}})
    corpus = Corpus(
        id="conformance",
        entries=_ENTRIES,
        source_locale=settings.source_locale or "en",
        target_locale=settings.target_locale or "fr",
        sharing="open",
    )
    return component, Inputs(session, settings, corpus)


def _pipeline(inputs: Inputs, method: Component) -> Pipeline:
    stages = [
        loading.find(inputs.session.registry, "stages", spec) for spec in inputs.config.stages
    ]
    return Pipeline(inputs, [method, *stages])


async def _translate(pipeline: Pipeline) -> list[Result]:
    entries = [{"id": entry.id, "source": entry.source} for entry in _ENTRIES]
    async with pipeline.opened():
        first, rest = await asyncio.gather(*map(pipeline.translate, (entries[:1], entries[1:])))
    return first + rest


async def _check_translation(pipeline: Pipeline, inputs: Inputs) -> None:
    for result in await _translate(pipeline):
        _require(not result.error, f"Entry {result.id!r}: {result.error}")
    for warning in inputs.warnings.items:
        _require(warning.code != "unknown-id", warning.message)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)
