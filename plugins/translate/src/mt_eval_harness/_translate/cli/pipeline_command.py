"""Commands that use a log's pipeline."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mt_eval_harness._cli.pluggable import PluggableCommand, registry
from mt_eval_harness._flags import FILE, SettingOption, setting_options
from mt_eval_harness._settings import Settings
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand
from mt_eval_harness.terminal import echo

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
    setting_options(
        "fst",
        "dictionary",
        train="The training text, if it has moved.",
        train_reference_file="The training text's translations, if they have moved.",
        method="Your method as FILE.py:CLASS, if its file has moved or it was run from Python.",
        cache_dir="The cache's folder.  [default: as in the run]",
        sharing="The terms of the text to translate, if it states none.  [default: no-training]",
    ),
    click.option(
        "-m", "--model", cls=SettingOption, metavar="FOLDER", help="The model, if it has moved."
    ),
)


def pipeline_command(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    """In place of `click.command`, for a command that takes `--report` and flags for moved files.

    The function gets `log`, and `rebuild`, which gives a new `rebuilding.Translator`.
    """

    def decorate(function: Callable[..., Any]) -> click.Command:
        @functools.wraps(function)
        def callback(report: Path, trust: bool, settings: Settings, **flags: Any) -> Any:
            from mt_eval_harness._log.opening import open_file
            from mt_eval_harness._translate.rebuild.translator import Translator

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
            log, document = open_file(path)
            plugins = registry(click.get_current_context())
            parts = (*plugins.all("methods"), *plugins.all("stages"))
            names = {layer.name for layer in log.pipeline}
            changes = settings.routed(part for part in parts if part.name in names).changes()

            @functools.cache
            def confirm(statement: str) -> bool:
                if trust or not (sys.stdin.isatty() and sys.stderr.isatty()):
                    return trust
                echo(statement, err=True)
                return click.confirm("Go ahead?", err=True)

            rebuild = functools.partial(Translator, log, confirm, {}, **changes)
            return function(log=document, rebuild=rebuild, **flags)

        for option in reversed(_OPTIONS):
            callback = option(callback)
        return click.command(
            name,
            cls=PluggableCommand,
            kinds=("methods", "stages"),
            context_settings={"allow_extra_args": True},
        )(callback)

    return decorate
