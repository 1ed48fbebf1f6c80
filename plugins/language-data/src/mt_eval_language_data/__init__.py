"""Named corpora and language profiles."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_language_data import axolotl, edtekla, profiles


@hookimpl
def mt_eval_corpora() -> dict[str, Any]:
    return axolotl.CORPORA | {name: each.named() for name, each in edtekla.BENCHMARKS.items()}


@hookimpl
def mt_eval_languages() -> dict[str, Any]:
    return profiles.offered()


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    from mt_eval_language_data.commands import data

    return {"data": data}
