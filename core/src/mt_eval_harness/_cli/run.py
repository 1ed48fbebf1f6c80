"""`mt-eval run`."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

from mt_eval_harness._cli.exiting import skip_cleanup
from mt_eval_harness._cli.flags import (
    FILE,
    PluggableCommand,
    comma_list,
    conventions_option,
    dictionary_option,
    fold_option,
    fst_option,
    metrics_option,
    option_values,
    registry,
    set_option,
)
from mt_eval_harness._cli.render.plan import print_plan
from mt_eval_harness._cli.render.progress import bars
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.errors import InputError, LogNotWritten
from mt_eval_harness.files import read_toml
from mt_eval_harness.terminal import corpus_options, stdout_to_stderr

_HEADINGS = {
    "What to run": "--corpus --method --hypotheses --model --with --set --config",
    "Trying it first, and the result": "--dry-run --ids --condition --output-dir --json",
    "The languages, and what you have for them": "--source-locale --target-locale --fst "
    "--dictionary --train --train-reference-file --folds --coaching-file --rules",
    "Requests and cost": "--max-cost --base-url --temperature --batch-size --concurrency "
    "--cache --cache-dir",
    "Reading the corpus": "--source-file --reference-file --source-field --target-field --header "
    "--delimiter --sheet --encoding --gloss-language --keep-empty --corpus-name",
    "Scoring": "--metrics --fold-spelling --conventions --normalize --ablate --review",
    "Sharing terms and leaks": "--sharing --vouch-local --allow-leak",
}


@click.command(cls=PluggableCommand, kinds=("methods", "stages", "metrics"), headings=_HEADINGS)
@click.option(
    "--corpus",
    "corpus_path",
    metavar="FILE|NAME",
    help="The sentences to translate, with their references: a file, or a name from "
    "`mt-eval list corpora`.",
)
@corpus_options
@click.option(
    "--sharing",
    type=click.Choice(get_args(Sharing)),
    help="Where this command may send the corpus. To store its terms for good, use "
    "`mt-eval terms`.  [default: its own terms, or no-training]",
)
@click.option(
    "--ids",
    callback=comma_list,
    metavar="ID,ID",
    help="Run only the entries with these ids, as a trial.",
)
@click.option(
    "--keep-empty",
    is_flag=True,
    default=None,
    help="Also score rows with an empty source or reference, as shared tasks do.",
)
@click.option("--corpus-name", metavar="LABEL", help="What tables call the corpus.")
@click.option(
    "--method",
    metavar="NAME",
    help="What translates: a name from `mt-eval list methods`, or your own "
    "file.py:Class or pkg.module:Class.  [default: an LLM]",
)
@click.option(
    "--hypotheses",
    type=FILE,
    multiple=True,
    help="A file of translations made elsewhere, to score in place of a method's. Repeatable.",
)
@click.option(
    "--with",
    "stages",
    multiple=True,
    metavar="STAGE",
    help="Add a stage from `mt-eval list stages` around the method. Repeatable.",
)
@set_option
@click.option(
    "--config",
    "config_file",
    type=FILE,
    help="Read settings from this TOML file. Flags win over it.",
)
@click.option(
    "-m",
    "--model",
    callback=comma_list,
    metavar="A,B",
    help="The model to use. Several give one run each.",
)
@click.option("--temperature", type=float, help="Sampling temperature.  [default: 0]")
@click.option(
    "-b",
    "--batch-size",
    type=int,
    help="How many entries the method gets at a time.  [default: 25]",
)
@click.option(
    "-c", "--concurrency", type=int, help="How many batches are under way at once.  [default: 8]"
)
@click.option(
    "--vouch-local",
    is_flag=True,
    default=None,
    help="Promise that a method or stage which does not say where it sends text "
    "keeps it on this machine.",
)
@click.option(
    "--cache/--no-cache",
    default=None,
    help="Reuse earlier replies and trained models, and resume a stopped run.  [default: on]",
)
@click.option("--cache-dir", type=FILE, help="The cache's folder.  [default: eval/cache]")
@fst_option
@dictionary_option
@click.option(
    "--train", multiple=True, metavar="FILE|NAME", help="Parallel text to learn from. Repeatable."
)
@click.option(
    "--train-reference-file",
    type=FILE,
    multiple=True,
    help="The translations for a --train file that holds only sources. Repeatable, "
    "in the order of those files.",
)
@click.option(
    "--folds",
    type=int,
    metavar="K",
    help="Cross-validate: translate each of K parts of the corpus after training on the rest.",
)
@click.option(
    "--allow-leak",
    is_flag=True,
    default=None,
    help="Run even if a file quotes the references, and say so in the log.",
)
@metrics_option
@click.option(
    "--normalize/--no-normalize",
    default=None,
    help="Let the Unicode form of accents, invisible signs and the corpus's conventions cost "
    "nothing.  [default: on]",
)
@fold_option
@conventions_option
@click.option("--condition", metavar="LABEL", help="A name for the run in rankings and tables.")
@click.option("--ablate", is_flag=True, help="Also run without each stage, and show its effect.")
@click.option("--dry-run", is_flag=True, help="Check everything and translate nothing.")
@click.option("-o", "--output-dir", type=FILE, help="Where logs go.  [default: eval/logs]")
@click.option(
    "--json", "as_json", is_flag=True, help="Print each log, less its entries, as a line of JSON."
)
@click.pass_context
def run(
    ctx: click.Context,
    /,
    config_file: Path | None,
    sets: tuple[str, ...],
    ablate: bool,
    dry_run: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Translate a corpus, score the result, and write a run log.

    \b
    Examples:
      mt-eval run --corpus axolotl-azz-dev --method learned-lexicon
      mt-eval run --corpus dev.tsv --method my_method.py:MyMethod
      mt-eval run --source-file dev.en --reference-file dev.crk --hypotheses out.crk
    """
    from mt_eval_harness._corpora.load import NotFetched

    configs = _configs(ctx, config_file, sets, flags)
    if all(config.hypotheses and not config.stages for config in configs):
        skip_cleanup()
    try:
        code = _dry_run(configs, ablate, as_json) if dry_run else _run(configs, ablate, as_json)
    except NotFetched as absent:
        if dry_run or not (absent.offer.fetch and sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        with stdout_to_stderr():
            absent.offer.fetch(absent.path)
        code = _run(configs, ablate, as_json)
    ctx.exit(code)


def _configs(
    ctx: click.Context, file: Path | None, sets: tuple[str, ...], flags: dict[str, Any]
) -> list[RunConfig]:
    """One for each model and each file of outputs. Flags win over the file."""
    from mt_eval_harness._jobs.settings import Reader, configs_of, merged

    given = {name: value for name, value in flags.items() if value is not None and value != ()}
    reader = Reader(registry(ctx), file.parent if file else Path())
    with stdout_to_stderr():
        from_file = reader.read(read_toml(file), str(file)) if file else {}
        settings = merged(reader.resolved(from_file, reader.in_use(from_file)), given)
        own = reader.own_classes(settings) if ctx.meta.get("mt_eval.flag_values") else []
    in_use = [settings.get("method", ""), *settings.get("stages", ())]
    settings["options"] = option_values(ctx, sets, settings.get("options"), in_use, own)
    return configs_of(settings)


def _dry_run(configs: list[RunConfig], ablate: bool, as_json: bool) -> int:
    from mt_eval_harness._jobs.running.plan import plans

    with stdout_to_stderr():
        found = plans(configs, ablate)
    for plan in found:
        print_plan(plan, as_json)
    return 0


def _run(configs: list[RunConfig], ablate: bool, as_json: bool) -> int:
    from mt_eval_harness._cli.render.outcomes import print_outcomes
    from mt_eval_harness.runner import Runs

    with stdout_to_stderr():
        runs = Runs(configs, ablate=ablate)
        with bars(runs.planned) as progress:
            outcomes = runs.run(progress)
    first, *others = outcomes
    if not others and not isinstance(first, (dict, LogNotWritten)):
        raise first
    print_outcomes(runs.planned, outcomes, ablate, as_json)
    logs = [outcome for outcome in outcomes if isinstance(outcome, dict)]
    if all(isinstance(o, InputError) and not isinstance(o, LogNotWritten) for o in outcomes):
        return 2
    if len(logs) < len(outcomes) or any(log["status"] == "partial" for log in logs):
        return 1
    return 3 if any(log["scores"]["errors"] for log in logs) else 0
