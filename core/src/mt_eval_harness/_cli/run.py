"""`mt-eval run`."""

import sys
from collections import defaultdict
from pathlib import Path

import attrs
import click

from mt_eval_harness._cli.pluggable import PluggableCommand
from mt_eval_harness._flags import FILE, setting_options
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness._settings import ConfigReader, Settings
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, LogNotWritten
from mt_eval_harness.files import read_toml
from mt_eval_harness.stopping import deadline
from mt_eval_harness.terminal import echo, stdout_to_stderr, warn

_HEADINGS = {
    "What to run": "--corpus --method --hypotheses --model --with --set --config",
    "Trying it first, and the result": "--dry-run --ids --condition --output-dir --json",
    "The languages, and what you have for them": "--source-locale --target-locale --fst "
    "--dictionary --train --train-reference-file --folds --coaching-file --rules",
    "Requests and cost": "--max-cost --base-url --temperature --batch-size --concurrency "
    "--cache --cache-dir",
    "Reading the corpus": "--source-file --reference-file --source-field --target-field --header "
    "--delimiter --sheet --encoding --gloss-language --keep-empty --reverse --corpus-name",
    "Scoring": "--metrics --fold-spelling --conventions --normalize --ablate --review",
    "Sharing terms and leaks": "--sharing --vouch-local --allow-leak",
}


@click.command(cls=PluggableCommand, kinds=("methods", "stages", "metrics"), headings=_HEADINGS)
@setting_options(*(field.name for field in attrs.fields(RunConfig) if field.metadata))
@click.option(
    "--config", "file", type=FILE, help="Read settings from this TOML file. Flags win over it."
)
@click.option("--ablate", is_flag=True, help="Also run without each stage, and show its effect.")
@click.option("--dry-run", is_flag=True, help="Check everything and translate nothing.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print each log, less its entries, as a line of JSON."
)
@click.pass_context
def run(
    ctx: click.Context,
    settings: Settings,
    file: Path | None,
    ablate: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Translate a corpus, score the result, and write a run log.

    \b
    Examples:
      mt-eval run --corpus axolotl-azz-dev --method learned-lexicon
      mt-eval run --corpus dev.tsv --method my_method.py:MyMethod
      mt-eval run --source-file dev.en --reference-file dev.crk --hypotheses out.crk
    """
    from mt_eval_harness._corpora.load import NotFetched

    ctx.with_resource(deadline(" What it has translated is kept for the next run."))
    with stdout_to_stderr():
        reader = ConfigReader(file or Path())
        configs = reader.under(read_toml(file) if file else {}, str(file), settings)
    if dry_run:
        kept_registry().helper("dry-run", "--dry-run")(configs, ablate, as_json)
        return
    try:
        code = _run(configs, ablate, as_json)
    except NotFetched as absent:
        if not (absent.offer.fetch and sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        with stdout_to_stderr():
            absent.offer.fetch(absent.path)
        code = _run(configs, ablate, as_json)
    ctx.exit(code)


def _run(configs: list[RunConfig], ablate: bool, as_json: bool) -> int:
    from mt_eval_harness._cli.summary import bars, print_runs
    from mt_eval_harness._log.convert import head_of
    from mt_eval_harness.runner import Runs

    with stdout_to_stderr():
        runs = Runs(configs, ablate=ablate)
        for message in (told := runs.unused):
            warn(message)
        with bars(runs.planned) as progress:
            outcomes = runs.run(progress)
    first, *others = outcomes
    if not others and not isinstance(first, (dict, LogNotWritten)):
        raise first
    scored = (own.log if isinstance(own, LogNotWritten) else own for own in outcomes)
    print_runs([log for log in scored if isinstance(log, dict)], as_json, told)
    logs, failed = defaultdict(list), defaultdict(list)
    for run, own in zip(runs.planned, outcomes, strict=True):
        logs[run["config"]].append(own if isinstance(own, dict) else None)
        if not isinstance(own, dict):
            fate = "has no log" if isinstance(own, LogNotWritten) else "did not run"
            failed[f"{fate}: {own}"].append(run["name"])
    for group in logs.values() if ablate else ():
        if text := kept_registry().helper("ablation-effects")(group):
            echo(text, err=as_json)  # with --json, stdout keeps to one line a run
    for reason, names in failed.items():
        echo(f"Error: {', '.join(names)} {reason}", err=True)
    if all(isinstance(o, InputError) and not isinstance(o, LogNotWritten) for o in outcomes):
        return 2
    heads = [head_of(log) for log in outcomes if isinstance(log, dict)]
    if failed or any(head.status == "partial" for head in heads):
        return 1
    return 3 if any(head.scores["errors"] for head in heads) else 0
