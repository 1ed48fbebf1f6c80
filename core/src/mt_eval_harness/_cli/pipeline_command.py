"""Commands that use a log's pipeline."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from mt_eval_harness._cli.flags import (
    FILE,
    PluggableCommand,
    dictionary_option,
    fst_option,
    option_values,
    set_option,
)
from mt_eval_harness._corpora.training import spread
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand
from mt_eval_harness.terminal import echo

_CHANGES = (
    *("fst", "dictionary", "train", "train_reference_file"),
    *("method", "model", "cache_dir", "sharing"),
)
_OPTIONS = (
    click.option(
        "--report",
        required=True,
        type=FILE,
        metavar="LOG",
        help="The log or report of the run whose pipeline is used.",
    ),
    click.option(
        "--trust",
        is_flag=True,
        help="Run any code or program that the log names, and use its servers, without "
        "asking first.",
    ),
    fst_option,
    dictionary_option,
    click.option(
        "--train",
        multiple=True,
        metavar="FILE",
        help="The training text, if it has moved. Repeatable.",
    ),
    click.option(
        "--train-reference-file",
        type=FILE,
        multiple=True,
        help="The training text's translations, if they have moved. Repeatable.",
    ),
    click.option(
        "--method",
        metavar="FILE.py:CLASS",
        help="Your method, if its file has moved or it was run from Python.",
    ),
    click.option("-m", "--model", metavar="FOLDER", help="The model, if it has moved."),
    click.option("--cache-dir", type=FILE, help="The cache's folder.  [default: as in the run]"),
    click.option(
        "--sharing",
        type=click.Choice(get_args(Sharing)),
        help="The terms of the text to translate, if it states none.  [default: no-training]",
    ),
    set_option,
)


def pipeline_command(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    """In place of `click.command`, for a command that takes `--report` and flags for moved files.

    The function gets `log`, and `rebuild`, which gives a new `rebuilding.Translator`.
    """

    def decorate(function: Callable[..., Any]) -> click.Command:
        @functools.wraps(function)
        def callback(report: Path, trust: bool, sets: tuple[str, ...], **flags: Any) -> Any:
            from mt_eval_harness.logs import read_log
            from mt_eval_harness.rebuilding import Translator

            path, *others = expand(report)
            if others:
                raise InputError(
                    f"{report} matches {len(others) + 1} files. Give --report one log."
                )
            if extra := click.get_current_context().args:
                raise click.UsageError(
                    f"There are too many files, up to {extra[-1]}. --report takes one log, so "
                    "check that its pattern matches no other."
                )
            log = read_log(path)
            changes = spread({k: value for k in _CHANGES if (value := flags.pop(k)) is not None})
            in_use = [layer["name"] for layer in log["pipeline"]]
            changes["options"] = option_values(click.get_current_context(), sets, in_use=in_use)

            @functools.cache
            def confirm(statement: str) -> bool:
                if trust or not (sys.stdin.isatty() and sys.stderr.isatty()):
                    return trust
                echo(statement, err=True)
                return click.confirm("Go ahead?", err=True)

            rebuild = functools.partial(Translator, log, confirm, {}, **changes)
            return function(log=log, rebuild=rebuild, **flags)

        for option in reversed(_OPTIONS):
            callback = option(callback)
        return click.command(
            name,
            cls=PluggableCommand,
            kinds=("methods", "stages"),
            context_settings={"allow_extra_args": True},
        )(callback)

    return decorate
