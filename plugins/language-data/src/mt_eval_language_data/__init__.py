"""Named corpora and language profiles."""

from pathlib import Path
from typing import Any

from mt_eval_harness.corpus import NamedCorpus
from mt_eval_harness.hooks import hookimpl
from mt_eval_language_data import americasnlp, axolotl, edtekla, profiles
from mt_eval_language_data.benchmark import Download


@hookimpl
def mt_eval_corpora() -> dict[str, Any]:
    downloads = edtekla.BENCHMARKS | americasnlp.SETS
    return axolotl.CORPORA | {name: _named(each) for name, each in downloads.items()}


@hookimpl
def mt_eval_languages() -> dict[str, Any]:
    return profiles.offered()


@hookimpl
def mt_eval_helpers() -> dict[str, str]:
    return {"plural-rule": f"{__name__}.profiles:plural_rule"}


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    from mt_eval_language_data.commands import data

    return {"data": data}


def _named(benchmark: Download) -> NamedCorpus:
    def fetch(path: Path) -> None:
        from mt_eval_language_data import fetching

        fetching.fetch(benchmark, path)

    return NamedCorpus(
        benchmark.description, benchmark.load, benchmark.command, fetch, benchmark.recognise
    )
