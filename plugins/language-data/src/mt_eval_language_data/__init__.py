"""Named corpora and language profiles."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_corpora() -> dict[str, Any]:
    from mt_eval_language_data import axolotl, catalogue, edtekla
    from mt_eval_language_data.offer import offer

    benchmarks = {name: offer(own) for name, own in edtekla.BENCHMARKS.items()}
    return catalogue.offered() | axolotl.CORPORA | benchmarks


@hookimpl
def mt_eval_languages() -> dict[str, Any]:
    from mt_eval_language_data import profiles

    return profiles.offered()


@hookimpl
def mt_eval_helpers() -> dict[str, str]:
    return {"plural-rule": f"{__name__}.profiles:plural_rule"}


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    from mt_eval_language_data.commands import data
    from mt_eval_language_data.list_command import corpora

    return {"data": data, "list corpora": corpora}
