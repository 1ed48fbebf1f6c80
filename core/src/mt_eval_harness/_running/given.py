"""What a run was given: which method that means, and whether all the rest is used."""

from collections.abc import Sequence
from pathlib import Path

from mt_eval_harness._corpora.selection import Selection
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness._version import __version__
from mt_eval_harness.config import RunConfig, each_file
from mt_eval_harness.errors import InputError, choices

_HOW_TO_TRAIN = (
    " To show it to a model, add --with few-shot; or give the same files to `mt-eval try`."
)


def components_of(
    inputs: Inputs, config: RunConfig, method: object, selection: Selection
) -> list[Component]:
    """The method and then its stages."""
    registry, folder = inputs.session.registry, inputs.session.folder
    base = _method(inputs, config, method, selection)
    stages = [loading.find(registry, "stages", spec, folder=folder) for spec in config.stages]
    return [base, *stages]


def _method(inputs: Inputs, config: RunConfig, method: object, selection: Selection) -> Component:
    """A Python object, a file of outputs, the one that the config names, or the default."""
    registry = inputs.session.registry
    if sum(given is not None for given in (method, config.method, config.hypotheses)) > 1:
        raise InputError("Give one method, or --hypotheses, not both.")
    if method is not None:
        return loading.adopt(registry, "methods", method)
    if config.hypotheses is not None:
        name, path = "hypotheses", inputs.session.path(config.hypotheses)
        outputs = registry.helper("files", "--hypotheses").Outputs(path, selection.in_file, config)
        for note in outputs.notes:
            inputs.warnings.add("reading", note)
        inputs.record(name, name, path, outputs.content_hash(), outputs.terms, outputs.reading)
        return Component("methods", name, outputs, "mt-eval-core", __version__)
    if config.method is not None:
        return loading.find(registry, "methods", config.method)
    return registry.default("methods")


def check_options_are_used(inputs: Inputs, pipeline: Sequence[str]) -> None:
    names = {*pipeline, *inputs.borrowed, *inputs.session.registry.names("metrics")}
    if unused := sorted(inputs.config.options.keys() - names):
        raise InputError(
            f"Options were given for '{unused[0]}', which is not part of this run. Add it with "
            f"--method or --with, or drop them. {choices(unused[0], pipeline)}"
        )


def check_files_are_used(inputs: Inputs) -> None:
    config = inputs.config
    given = [(role, getattr(config, role)) for role in ("fst", "dictionary")]
    for role, spec in given + [("train", spec) for spec in each_file(config.train)]:
        if spec is None or role in inputs.ledger.by_role:
            continue
        is_name = spec in inputs.session.registry.names("corpora")
        if not (is_name or inputs.session.path(spec).exists()):
            raise InputError(f"--{role}: there is no file {spec}. Check the path.")
        advice = _HOW_TO_TRAIN if role == "train" and not config.hypotheses else ""
        message = f"Nothing in this run uses --{role} {Path(spec).name}.{advice}"
        inputs.warnings.add("unused", message)
