"""The files of training text that a config names."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import counted

OWN_ROLE = "train-folds"
"""That of the corpus's own pairs, in a cross-validated run."""

_LATER = {"train": "more_train", "train_reference_file": "more_train_reference_files"}


def is_training(role: str) -> bool:
    return bool(re.fullmatch(r"train(-folds|-[0-9]{1,4})?", role))


def spread(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings in which the two flags of training are lists, as RunConfig takes them."""
    found = dict(settings)
    for name, later in _LATER.items():
        if given := found.pop(name, None):
            found[name] = given[0]
            found |= {later: given[1:]} if given[1:] else {}
    return found


def training_files(
    config: RunConfig, companion: str | None, has_both_sides: Callable[[str | Path], bool]
) -> dict[str, tuple[str | Path, str | Path | None]]:
    """By role, each file or name with the file of its translations, if it has one."""
    specs = list(filter(None, [config.train or companion, *config.more_train]))
    references = list(
        filter(None, [config.train_reference_file, *config.more_train_reference_files])
    )
    takers = list(range(len(specs))) if references else []
    if len(references) < len(takers):
        takers = [n for n in takers if not has_both_sides(specs[n])]
    if len(takers) != len(references):
        raise InputError(
            f"--train names {counted(len(specs), 'file')} and --train-reference-file "
            f"{len(references)}, so it is unclear which belong together. Give one "
            "--train-reference-file for each --train that has one source a line, in the same order."
        )
    paired = dict(zip(takers, references, strict=True))
    return {
        f"train-{n + 1}" if n else "train": (spec, paired.get(n)) for n, spec in enumerate(specs)
    }
