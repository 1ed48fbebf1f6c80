"""The `mt-eval data check` command."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import attrs
import click

from mt_eval_harness import terminal
from mt_eval_harness.context import open_context
from mt_eval_harness.corpus import Corpus, read_corpus
from mt_eval_harness.errors import InputError

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("file", required=False)
@terminal.corpus_options
@click.option(
    "--train",
    multiple=True,
    metavar="FILE|NAME",
    help="Training pairs, to look for overlap. Repeatable.",
)
@click.option(
    "--train-reference-file",
    type=_FILE,
    multiple=True,
    help="The translations for a --train file that holds only sources. Repeatable.",
)
@click.option("--fst", type=_FILE, help="A finite-state analyser of the target language.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every entry's id.")
def check(
    file: str | None,
    train: tuple[str, ...],
    train_reference_file: tuple[Path, ...],
    fst: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Find what would spoil a benchmark, before money is spent.

    FILE is a corpus, or the name of one. Nothing is written. The exit code is 0 whatever is found,
    and 2 if the input cannot be read.

    \b
    Example:
      mt-eval data check dev.tsv --train train.tsv --target-locale crk
    """
    from mt_eval_language_data.check.report import examine, lines

    settings = {name: value for name, value in reading.items() if value not in (None, ())}
    if not file and "source_file" not in settings:
        raise InputError("Name the corpus: mt-eval data check FILE, or give --source-file.")
    if train_reference_file and len(train) != len(train_reference_file):
        raise InputError(
            "--train-reference-file needs --train, with the sources. Give as many of the one as "
            "of the other, in the same order."
        )
    with terminal.stdout_to_stderr():
        corpus = read_corpus(file, normalize=False, **settings)  # to see how accents are stored
        names = train or list(filter(None, [corpus.train]))
        texts = [_training(*files, settings) for files in zip_longest(names, train_reference_file)]
        pairs = [entry for text in texts for entry in text.entries] if texts else None
        report = examine(corpus, open_context(corpus, fst=fst, **settings), pairs)
    if as_json:
        terminal.echo_json({"format": "mt-eval-check/1"} | attrs.asdict(report))
    else:
        terminal.echo("\n".join(lines(report)))


def _training(name: str, references: Path | None, settings: dict[str, Any]) -> Corpus:
    if references:
        parallel: dict[str, Any] = {"source_file": Path(name), "reference_files": (references,)}
        return read_corpus(None, **settings | parallel)
    corpus_only = ("source_file", "reference_files", "sheet")
    return read_corpus(name, **{k: v for k, v in settings.items() if k not in corpus_only})
