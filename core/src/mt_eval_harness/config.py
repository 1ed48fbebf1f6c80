"""The settings of one run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_harness._base import option_types
from mt_eval_harness._base.decoding import codec
from mt_eval_harness.conventions import Convention
from mt_eval_harness.errors import InputError

__all__ = ["RunConfig", "Sharing"]

Sharing = Literal["open", "no-training", "local-only"]
"""Where text may go, from the loosest terms to the strictest."""


@attrs.frozen(kw_only=True)
class RunConfig:
    """What to run and how. Each field is a flag of `mt-eval run`; bad values raise InputError."""

    corpus_path: str | Path | None = None
    source_file: str | Path | None = None
    reference_files: Sequence[str | Path] = ()
    source_field: str | None = None
    target_field: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    delimiter: Literal["tab", "comma", "semicolon"] | None = None
    header: bool | None = None
    reading_rules: int = 2
    """1 reads as release 0.1.0 did, faults and all, for its logs and boards. It has no flag."""
    gloss_language: str | None = None
    source_locale: str | None = None
    target_locale: str | None = None
    sharing: Sharing | None = None
    ids: Sequence[int | str] | None = None
    keep_empty: bool = False
    corpus_name: str | None = None

    method: str | None = None
    hypotheses: str | Path | None = None
    stages: Sequence[str] = ()
    options: Mapping[str, Mapping[str, Any]] = attrs.field(factory=dict, hash=False)
    model: str | None = None
    temperature: float = 0.0
    batch_size: int = 25
    concurrency: int = 8
    vouch_local: bool = False
    cache: bool = True
    cache_dir: str | Path = "eval/cache"

    fst: str | Path | None = None
    dictionary: str | Path | None = None
    train: str | Path | None = None
    train_reference_file: str | Path | None = None
    more_train: Sequence[str | Path] = ()
    """Each `--train` after the first."""
    more_train_reference_files: Sequence[str | Path] = ()
    folds: int | None = None
    allow_leak: bool = False

    metrics: Sequence[str] | None = None
    normalize: bool = True
    fold_spelling: bool = False
    conventions: Sequence[Convention] | None = None
    """In place of those that the corpus declares."""
    condition: str | None = None
    output_dir: str | Path = "eval/logs"

    def __attrs_post_init__(self) -> None:
        for field in option_types.fields(RunConfig):
            value = option_types.convert(getattr(self, field.name), field.type, field.name)
            object.__setattr__(self, field.name, value)
        for name, least in (
            ("temperature", 0),
            ("batch_size", 1),
            ("concurrency", 1),
            ("folds", 2),
        ):
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} cannot be {value}: give {least} or more.")
        codec(self.encoding or "utf-8")
