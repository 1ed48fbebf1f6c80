"""The ``mt-eval data get`` command."""

from collections.abc import Sequence
from pathlib import Path

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.language import Language, language_code
from mt_eval_harness.terminal import echo, warn
from mt_eval_harness.text import short_list
from mt_eval_language_data import americasnlp, axolotl, profiles
from mt_eval_language_data.benchmark import Download
from mt_eval_language_data.edtekla import BENCHMARKS


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "source",
    type=click.Path(path_type=Path),
    help="What you have downloaded: a corpus's folder, or an analyser's file, folder, zip or .deb.",
)
@click.option("--accept-terms", is_flag=True, help="Accept the corpus's terms without a question.")
def get(name: str, source: Path | None, accept_terms: bool) -> None:
    """Download a corpus, or install a language's analyser.

    \b
    Examples:
      mt-eval data get edtekla-dev-v1
      mt-eval data get americasnlp-aym --from americasnlp2025
      mt-eval data get crk --from giella-crk.deb
    """
    source = expanded(source) if source else None
    languages = {language_code(code): read for code, read in profiles.offered().items()}
    plain = Path(name).name.lower().removesuffix(".json")
    if benchmark := (BENCHMARKS | americasnlp.SETS).get(plain):
        _get_corpus(benchmark, source, accept_terms)
    elif sets := [own for id_, own in americasnlp.SETS.items() if id_.startswith(f"{plain}-")]:
        _get_several(plain, sets, source, accept_terms)
    elif name in axolotl.CORPORA:
        echo(f"{name} is installed already. Use it with --corpus {name}")
    elif (code := language_code(name)) not in languages:
        raise InputError(
            f"There is nothing called '{name}' to get. Choose a corpus ({', '.join(BENCHMARKS)}, "
            f"{americasnlp.NAME} or one of its sets in `mt-eval list corpora`) "
            f"or a language ({', '.join(sorted(languages))}). For another language, first write "
            "its profile, languages/CODE.toml."
        )
    elif source:
        _install(languages[code](), source)
    else:
        _say_where(languages[code]())


def _get_corpus(benchmark: Download, folder: Path | None, accepted: bool) -> None:
    from mt_eval_language_data.fetching import fetch

    path = benchmark.path.as_posix()
    if benchmark.is_saved():
        echo(f"{path} is here already, and its entries are the published ones.")
    else:
        fetch(benchmark, benchmark.path, folder, accepted=accepted)
        echo(f"Checked and saved {path}, marked {benchmark.sharing}. Do not publish it.")
    if benchmark.id.endswith("-train"):
        return
    echo(f"Next: mt-eval run --corpus {path} --dry-run")
    train = americasnlp.SETS.get(getattr(benchmark, "train", None) or "")
    if train and not train.path.exists():
        echo(f"For the methods that learn: {train.command}")
    code = language_code(benchmark.target_language)
    if (read := profiles.offered().get(code)) and not read().find_fst():
        echo(f"For the metrics that need an analyser: mt-eval data get {code}")


def _get_several(name: str, sets: Sequence[Download], folder: Path | None, accepted: bool) -> None:
    """They have the same terms. One that fails stops no other."""
    from mt_eval_language_data import fetching

    wanted, problems = [own for own in sets if not own.is_saved()], []
    if wanted:
        fetching.ask(name, wanted[0].terms, folder, accepted)
    for own in wanted:
        try:
            fetching.check_free(own, own.path)
            fetching.save(own, own.path, folder)
            echo(f"Checked and saved {own.path.as_posix()}")
        except InputError as error:
            problems.append((own.id, str(error)))
    if problems:
        names = short_list([id_ for id_, _ in problems], 3)
        raise InputError(
            f"{len(problems)} of the {len(sets)} sets could not be saved ({names}). The first: "
            f"{problems[0][1]}"
        )
    echo(f"All {len(sets)} sets are in data/, marked {sets[0].sharing}. Do not publish them.")


def _install(language: Language, source: Path) -> None:
    from mt_eval_language_data.installing import install

    installed = install(language.code, source)
    for warning in installed.warnings:
        warn(warning)
    echo(f"Installed {installed.chosen} as {installed.path}")
    if installed.earlier:
        echo(f"What was there before is now in {installed.earlier}")
    echo(f"Runs into {language.name} will use it, with no --fst.")


def _say_where(language: Language) -> None:
    found = language.find_fst()
    echo(
        f"The analyser for {language.name} is {found}"
        if found
        else f"No analyser for {language.name} is installed."
    )
    if origin := profiles.analyser_origin(language.code):
        echo(origin)
    echo(
        f"To install {'another' if found else 'one'}, from its file, a folder, a zip or a .deb: "
        f"mt-eval data get {language.code} --from PATH"
    )
