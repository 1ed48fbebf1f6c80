"""A log's pipeline, built again and ready to translate."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._log.convert import typed, unstructure
from mt_eval_harness._log.model import Layer, RunLog
from mt_eval_harness._log.sources import located
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._pipeline.training import is_training
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.loading import programs
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness._translate.memory.recall import Recall
from mt_eval_harness._translate.memory.table import Memory
from mt_eval_harness._translate.rebuild.base import BaseTranslator, code_and_fst
from mt_eval_harness._translate.rebuild.differences import NotMeasured, allowed_differences, replay
from mt_eval_harness._translate.rebuild.inputs import (
    checked_files,
    pipeline_inputs,
    unstated_options,
)
from mt_eval_harness._translate.rebuild.restore import config_of, endpoints, relocated
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import require_sound
from mt_eval_harness.text import counted


class Translator(BaseTranslator):
    """The log's pipeline, as an async context manager.

    Another file, option or model raises InputError. A newer version of a component is accepted,
    and `warnings` then says so, and whether it still translates a few of the log's entries alike.

    `confirm` is asked before code or a program that the log names is run, and before an endpoint
    that it names is used. What the caller gives in `changes` needs no confirming. Translators with
    one `shared` dict have one budget, as the runs of a command do. `memory` is a file that is
    asked first, and that the pipeline never sees.
    """

    def __init__(
        self,
        log: Mapping[str, Any] | RunLog,
        confirm: Callable[[str], bool],
        shared: dict[str, Any] | None = None,
        *,
        memory: Path | None = None,
        **changes: Any,
    ) -> None:
        self._log, self._confirm, self._changes = typed(log), confirm, changes
        self._name = self._log.name
        self._check_log(changes.get("method"))
        session = Session(shared={} if shared is None else shared)
        checked_files(session, self._log, changes)
        self._inputs = pipeline_inputs(session, self._log, changes)
        components = self._find(is_own_method=bool(changes.get("method")))
        pipeline = self._build(components, changes)
        self._differs: bool | None = None
        recall = Recall(Memory.read(memory, self._inputs.config.encoding) if memory else None)
        super().__init__(self._inputs, pipeline, recall, changes.get("sharing"))

    def _check_log(self, method: str | None) -> None:
        log = self._log
        if log.cannot_rebuild and (log.config.hypotheses or log.imported):
            raise InputError(f"{self._name} cannot be rebuilt. {log.cannot_rebuild}")
        if log.cannot_rebuild and not method:
            raise InputError(
                f"{self._name} does not say where its method is. {log.cannot_rebuild} Give its "
                f"class with --method FILE.py:{log.pipeline[0].name}"
            )
        require_sound(log)

    def _find(self, is_own_method: bool) -> list[Component]:
        """The method and the stages, which must have the names that the log gives them."""
        registry, config = self._inputs.session.registry, self._inputs.config
        method = config.method or ""
        named = config.stages if is_own_method else [method, *config.stages]
        self._ask(f"runs the Python code {spec}" for spec in named if ":" in spec)
        was = [layer.name for layer in self._log.pipeline]
        object_class = was[0] if self._log.cannot_rebuild else ""
        found = [loading.find(registry, "methods", method, object_class)]
        found += [loading.find(registry, "stages", spec) for spec in config.stages]
        now = [component.name for component in found]
        if was != now:
            raise self._refusal(NotMeasured("it", " + ".join(was), " + ".join(now)))
        return found

    def _build(self, components: Sequence[Component], changes: Mapping[str, Any]) -> Pipeline:
        log, config = self._log, self._inputs.config
        own = changes.get("options", {})  # these need no consent
        options, from_log = {}, {}
        for layer, component in zip(log.pipeline, components, strict=True):
            name = component.name
            options[name] = unstated_options(log, layer, component) | dict(config.options[name])
            from_log[name] = {k: v for k, v in options[name].items() if k not in own.get(name, {})}
            if not own.get(name):
                self._check_takes(component, options[name])
            self._ask(programs(component, from_log[name]))
        for method in self._inputs.session.registry.all("methods"):  # a stage may build one
            if method.name not in options and method.name in config.options:
                given = options[method.name] = dict(config.options[method.name])
                logged = {k: v for k, v in given.items() if k not in own.get(method.name, {})}
                self._ask(programs(method, logged))
        self._inputs = pipeline_inputs(self._inputs.session, log, {**changes, "options": options})
        pipeline = Pipeline(self._inputs, components)
        files = {relocated(log, resource.path) for resource in log.resources}
        for layer, part in zip(log.pipeline, pipeline.parts, strict=True):
            places = part.traits.sends_to or ()
            self._ask(endpoints(layer, from_log[layer.name], places, files))
        return pipeline

    def _check_takes(self, component: Component, options: Mapping[str, Any]) -> None:
        try:
            loading.resolve_options(component, options)
        except InputError as error:
            raise InputError(
                f"The installed {component.name} does not take the options in {self._name}: "
                f"{error} Install the version that was measured, or run again and give the new log."
            ) from None

    def _ask(self, statements: Iterable[str]) -> None:
        for what in statements:
            if not self._confirm(f"{self._name} {what}."):
                raise InputError(f"{self._name} {what}. If you trust that, give --trust.")

    def _refusal(self, reason: NotMeasured) -> InputError:
        return InputError(f"This is not the pipeline that {self._name} measured: {reason}")

    def all_inputs(self) -> Inputs:
        used = self._inputs
        config = config_of(self._log, self._changes)
        pins = {resource.role: resource.pin for resource in self._log.pipeline_resources}
        return Inputs(used.session, config, self._log.to_corpus(), used.folds, pins, {})

    @property
    def files(self) -> list[Path]:
        log, config = self._log, config_of(self._log, self._changes)
        used = [log.config.corpus_path, *(resource.path for resource in log.resources)]
        return [Path(log.name), *(Path(located(log, p)) for p in used if p), *code_and_fst(config)]

    @property
    def identity(self) -> list[Any]:
        return [self._log.run_id, self._log.fingerprint.hash]

    @property
    def layers(self) -> list[Layer]:
        return self._log.pipeline

    @property
    def model(self) -> str | None:
        return self._log.model

    def _resources(self) -> list[dict[str, Any]]:
        """Under the stricter of its terms then and now."""
        now = self._inputs.ledger.resources
        local = {resource.role for resource in now if resource.sharing == "local-only"}
        return [
            unstructure(attrs.evolve(then, sharing="local-only") if then.role in local else then)
            for then in self._log.pipeline_resources
        ]

    @property
    def warnings(self) -> list[str]:
        """Those that the run itself did not have."""
        known = {warning.message for warning in self._log.warnings}
        return [w.message for w in self._inputs.warnings.items if w.message not in known]

    @property
    def note(self) -> str | None:
        texts = (own for own in self._log.pipeline_resources if is_training(own.role))
        if not (dropped := sum(len(own.dropped) for own in texts)):
            return None
        return (
            f"As measured, this pipeline has not learnt from {counted(dropped, 'pair')} that "
            f"overlap {self._log.corpus.id}. `translate --config`, and a run on new text, learn "
            "from them too, so some of their outputs will differ."
        )

    @property
    def differs(self) -> bool | None:
        """Whether the entries replayed on entering differ from the log's; None if none was."""
        return self._differs

    async def _opened(self) -> None:
        log, pipeline, inputs = self._log, self._pipeline, self._inputs
        try:
            notes = allowed_differences(log, pipeline, inputs)
        except NotMeasured as reason:
            raise self._refusal(reason) from None
        if log.cannot_rebuild:
            notes.append(
                f"{pipeline.names[0]} was made afresh from its class, without any arguments that "
                "the run's object was given."
            )
        if inputs.folds:
            inputs.warnings.add(
                "estimate",
                f"The run was cross-validated in {log.config.folds} folds, and this model is "
                f"trained on all {len(log.entries):,} of its entries. The run's scores are an "
                "estimate for this model, which has not been tested itself.",
            )
        if notes or (pipeline.is_opaque and not any(self.sends_to.values())):
            self._differs, outcome = await replay(log, pipeline, inputs.config)
        if notes or self._differs:
            inputs.warnings.add("rebuilt", " ".join([*notes, outcome]))
