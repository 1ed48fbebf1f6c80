"""What a run was given: which method that means, and whether all the rest is used."""

from collections.abc import Sequence
from pathlib import Path

from mt_eval_harness import __version__
from mt_eval_harness._base.messages import choices
from mt_eval_harness._corpora.outputs import Outputs
from mt_eval_harness._corpora.selection import Selection
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError


def choose_method(
    config: RunConfig, method: object, selection: Selection, builder: Builder
) -> Component:
    """A Python object, a file of outputs, the one that the config names, or the default."""
    registry = builder.session.registry
    if sum(given is not None for given in (method, config.method, config.hypotheses)) > 1:
        raise InputError("Give one method, or --hypotheses, not both.")
    if method is not None:
        return loading.adopt(registry, "methods", method)
    if config.hypotheses is not None:
        name, path = "hypotheses", builder.session.path(config.hypotheses)
        outputs = Outputs(path, selection.in_file, config, registry)
        for note in outputs.notes:
            builder.warnings.add("reading", note)
        builder.resources.record(name, name, path, outputs.content_hash(), outputs.terms)
        return Component("methods", name, outputs, "mt-eval-core", __version__)
    if config.method is not None:
        return loading.find(registry, "methods", config.method)
    return registry.default("methods")


def check_options_are_used(builder: Builder, pipeline: Sequence[str]) -> None:
    names = {*pipeline, *builder.session.registry.names("metrics")}
    if unused := sorted(builder.config.options.keys() - names):
        raise InputError(
            f"Options were given for '{unused[0]}', which is not part of this run. Add it with "
            f"--method or --with, or drop them. {choices(unused[0], pipeline)}"
        )


def check_files_are_used(builder: Builder) -> None:
    config = builder.config
    given = [(role, getattr(config, role)) for role in ("fst", "dictionary", "train")]
    for role, spec in given + [("train", spec) for spec in config.more_train]:
        if spec is None or role in builder.resources.ledger.by_role:
            continue
        is_name = spec in builder.session.registry.names("corpora")
        if not (is_name or builder.session.path(spec).exists()):
            raise InputError(f"--{role}: there is no file {spec}. Check the path.")
        builder.warnings.add("unused", f"Nothing in this run uses --{role} {Path(spec).name}.")
