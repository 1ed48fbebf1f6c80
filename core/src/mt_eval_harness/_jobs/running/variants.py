"""Configs that differ from each other in one way, with labels that say how."""

from collections.abc import Sequence
from pathlib import Path

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import relative


def ablations(config: RunConfig) -> list[RunConfig]:
    """The full pipeline, the bare method, and the pipeline less each stage; each once."""
    full = tuple(config.stages)
    if not full:
        raise InputError("--ablate takes stages away, so it needs at least one --with STAGE.")
    lists = dict.fromkeys([full, (), *(full[:n] + full[n + 1 :] for n in range(len(full)))])
    return [_with_only(config, stages) for stages in lists]


def _with_only(config: RunConfig, stages: tuple[str, ...]) -> RunConfig:
    gone = {_name(spec) for spec in config.stages if spec not in stages}
    label = "+".join(map(_name, stages)) or "no stages"
    return attrs.evolve(
        config,
        stages=stages,
        options={name: given for name, given in config.options.items() if name not in gone},
        condition=config.condition and f"{config.condition}: {label}",
    )


def _name(spec: str) -> str:
    return spec.rpartition(":")[2]


def labelled_by_file(configs: Sequence[RunConfig]) -> Sequence[RunConfig]:
    """Give runs of several files labels that tell them apart."""
    files = [config.hypotheses for config in configs if config.hypotheses]
    names = [Path(file).name for file in files]
    if len(set(files)) < 2:
        return configs
    if len(set(names)) < len(set(files)):
        names = list(map(relative, files))
    labels = dict(zip(files, names, strict=True))
    return [_labelled(c, labels[c.hypotheses]) if c.hypotheses else c for c in configs]


def _labelled(config: RunConfig, label: str) -> RunConfig:
    return attrs.evolve(
        config, condition=f"{config.condition}: {label}" if config.condition else label
    )
