"""`mt-eval try`."""

from pathlib import Path
from typing import Any

import click

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.terminal import (
    corpus_options,
    echo,
    echo_json,
    setting_options,
    stdout_to_stderr,
)

_PATH = click.Path(path_type=Path)


@click.command("try", short_help="Find the best recipe for your files.")
@setting_options("corpus_path", "train", "train_reference_file", "dictionary", "fst")
@click.option("--coaching-file", type=_PATH, help="Rules, terms and style notes for the models.")
@click.option(
    "-m",
    "--model",
    "models",
    metavar="A,B",
    multiple=True,
    help="The LLMs to try. With none, it is free and offline.",
)
@click.option("--base-url", metavar="URL", help="The models' server.  [default: OpenRouter]")
@click.option(
    "--max-cost", type=click.FloatRange(0), metavar="USD", help="The most to spend in all."
)
@click.option("--yes", is_flag=True, help="Spend what it takes, without asking.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and translate nothing.")
@click.option(
    "-o", "--output-dir", type=_PATH, default="eval/logs", show_default=True, help="Where logs go."
)
@click.option(
    "--save", type=_PATH, default="best.toml", show_default=True, help="Where the recipe goes."
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@corpus_options
@setting_options(
    "ids",
    "keep_empty",
    "reverse",
    "conventions",
    "sharing",
    "vouch_local",
    "batch_size",
    "concurrency",
    "cache_dir",
    folds="How many folds to judge in.  [default: 5, if there is no training text]",
)
@click.option(
    "--set",
    "sets",
    multiple=True,
    metavar="NAME.KEY=VALUE",
    help="Set an option in every recipe that has that method or stage. Repeatable.",
)
@click.pass_context
def try_(
    ctx: click.Context,
    /,
    models: tuple[str, ...],
    max_cost: float | None,
    yes: bool,
    dry_run: bool,
    output_dir: Path,
    save: Path,
    as_json: bool,
    sets: tuple[str, ...],
    **flags: Any,
) -> None:
    """Try each recipe that your files allow, from the cheapest up, and save the best.

    It shows its plan first, and spends only under --max-cost or after a yes. Run again, it does
    only what is new. The exit code is 3 if a recipe or an entry failed.

    \b
    Examples:
      mt-eval try --corpus sentences.xlsx --dictionary words.csv
      mt-eval try --corpus dev.tsv --train train.tsv -m google/gemini-2.5-flash --max-cost 2
    """
    from mt_eval_suite.trying import planning, saving
    from mt_eval_suite.trying.choices import Choices
    from mt_eval_suite.trying.trial import Trial

    names = [name.strip() for own in models for name in own.split(",") if name.strip()]
    names, save = list(dict.fromkeys(names)), expanded(save)
    if save.is_dir() or not save.parent.is_dir():
        raise InputError(
            f"Cannot save the recipe as {save}. Give --save a file in a folder that exists."
        )
    with stdout_to_stderr():
        choices = Choices(_as_in_a_file(ctx, flags, sets), names, output_dir, max_cost)
        trial = Trial(choices, names, max_cost, dry_run)
    plan = planning.shown(trial.plans, trial.gated)
    if dry_run:
        recipes = [
            {"name": p.cell.name, "state": p.about["state"], "likely_cost_usd": planning.cost(p)}
            for p in trial.plans
        ]
        if as_json:
            echo_json({"dry_run": True, "recipes": recipes, "likely_cost_usd": trial.likely_cost})
        else:
            echo(f"Dry run: nothing was translated or written.\n\n{plan}")
        return
    echo(f"{plan}\n", err=True)
    with stdout_to_stderr():
        trial.run(may_spend=yes or max_cost is not None)
        has_failed = trial.report()
        verdict, table = trial.verdict()
        if output_dir != Path(RunConfig().output_dir):
            table = {**table, "output-dir": str(output_dir)}  # so that its log can be found
        saved = saving.save(table, verdict.chosen, save)
    if as_json:
        echo_json(verdict.as_json(saved))
    else:
        echo(f"\n{verdict.as_text(saved)}")
    ctx.exit(3 if has_failed else 0)


def _as_in_a_file(
    ctx: click.Context, flags: dict[str, Any], sets: tuple[str, ...]
) -> dict[str, Any]:
    """The settings that were given, under the keys of a config file."""
    table: dict[str, Any] = {}
    for param in ctx.command.params:
        if (value := flags.get(str(param.name))) not in (None, ()):
            plain = list(map(str, value)) if isinstance(value, tuple | list) else value
            table[param.opts[-1].lstrip("-")] = str(plain) if isinstance(plain, Path) else plain
    for text in sets:
        key, equals, value = text.partition("=")
        if not (equals and "." in key):
            raise InputError(
                f"--set takes NAME.KEY=VALUE, not '{text}'. See `mt-eval list methods`."
            )
        table[key.strip()] = value
    return table
