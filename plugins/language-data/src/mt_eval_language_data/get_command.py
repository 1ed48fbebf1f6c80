"""The ``mt-eval data get`` command."""

from pathlib import Path

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.installation import described
from mt_eval_harness.language import Language, language_code
from mt_eval_harness.terminal import echo, warn


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "sources",
    multiple=True,
    type=click.Path(path_type=Path),
    help="What you have downloaded: a corpus's folder, or an analyser's file, folder, zip or .deb. "
    "Repeatable for corpora.",
)
@click.option("--accept-terms", is_flag=True, help="Accept the corpus's terms without a question.")
def get(name: str, sources: tuple[Path, ...], accept_terms: bool) -> None:
    """Download a corpus or several, or install a language's analyser.

    \b
    Examples:
      mt-eval data get nusax-bug
      mt-eval data get americasnlp-aym --from americasnlp2025 --from americasnlp2021
      mt-eval data get crk --from giella-crk.deb
    """
    from mt_eval_language_data import getting, profiles
    from mt_eval_language_data.offer import Offer

    paths = list(map(expanded, sources))
    languages = {language_code(code): read for code, read in profiles.offered().items()}
    plain = Path(name).name.lower().removesuffix(".json")
    named = {about["name"]: own for about, own in described("corpora")}
    downloads = {key: own.download for key, own in named.items() if isinstance(own, Offer)}
    if plain in downloads:
        getting.get_one(downloads[plain], downloads, paths, accept_terms)
    elif sets := [own for key, own in downloads.items() if key.startswith(f"{plain}-")]:
        getting.get_several(plain, sets, downloads, paths, accept_terms)
    elif name in named:
        named[name].load()
        echo(f"{name} is installed already. Use it with --corpus {name}")
    elif (code := language_code(name)) not in languages:
        collections = sorted({key.partition("-")[0] for key in downloads})
        raise InputError(
            f"There is nothing called '{name}' to get. Choose a collection "
            f"({', '.join(collections)}), a corpus from `mt-eval list corpora --language CODE`, "
            f"or a language's analyser ({', '.join(sorted(languages))}). For another analyser, "
            "first write the language's profile, languages/CODE.toml."
        )
    elif paths[1:]:
        raise InputError("An analyser is installed from one place. Give --from once.")
    elif paths:
        _install(languages[code](), paths[0])
    else:
        _say_where(languages[code](), profiles.analyser_origin(code))


def _install(language: Language, source: Path) -> None:
    from mt_eval_language_data.installing import install

    installed = install(language.code, source)
    for warning in installed.warnings:
        warn(warning)
    echo(f"Installed {installed.chosen} as {installed.path}")
    if installed.earlier:
        echo(f"What was there before is now in {installed.earlier}")
    echo(f"Runs into {language.name} will use it, with no --fst.")


def _say_where(language: Language, origin: str | None) -> None:
    found = language.find_fst()
    echo(
        f"The analyser for {language.name} is {found}"
        if found
        else f"No analyser for {language.name} is installed."
    )
    if origin:
        echo(origin)
    echo(
        f"To install {'another' if found else 'one'}, from its file, a folder, a zip or a .deb: "
        f"mt-eval data get {language.code} --from PATH"
    )
