"""Commands that use the pipeline of a log or of a config."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import click

from mt_eval_harness._cli.pluggable import PluggableCommand, registry
from mt_eval_harness._flags import FILE, SettingOption, setting_options
from mt_eval_harness._settings import ConfigReader, Settings
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand, expanded, read_toml
from mt_eval_harness.terminal import echo, stdout_to_stderr, warn

_OPTIONS = (
    click.option(
        "--report",
        type=FILE,
        metavar="LOG",
        help="The log or report of the run whose pipeline is used, exactly as it was measured.",
    ),
    click.option(
        "--config",
        type=FILE,
        metavar="FILE.toml",
        help="In place of --report: a config, such as `try` saves. Its pipeline is trained on all "
        "of its text, as that is today.",
    ),
    click.option(
        "--memory",
        type=FILE,
        help="Approved translations, as `learn` keeps them. They come back word for word, and "
        "with --config they are training text too.",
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
    """In place of `click.command`, for a command that takes `--report` or `--config`.

    The function gets `log`, which is None for a config, and `rebuild`, which gives a new
    `rebuilding.BaseTranslator`.
    """

    def decorate(function: Callable[..., Any]) -> click.Command:
        @functools.wraps(function)
        def callback(
            report: Path | None,
            config: Path | None,
            memory: Path | None,
            trust: bool,
            settings: Settings,
            **flags: Any,
        ) -> Any:
            if report and not config:
                log, rebuild = _of_log(report, trust, settings)
            elif config and not report:
                log, rebuild = None, _of_config(expanded(config), settings)
            else:
                raise click.UsageError("Give either --report LOG or --config FILE.toml.")
            if memory and not expanded(memory).exists():
                warn(f"There is no memory {memory} yet. `mt-eval learn` makes it.")
            rebuild = functools.partial(rebuild, memory=memory and expanded(memory))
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


def _of_log(report: Path, trust: bool, settings: Settings) -> tuple[Any, Callable[..., Any]]:
    from mt_eval_harness._log.opening import open_file
    from mt_eval_harness._translate.rebuild.translator import Translator

    path, *others = expand(report)
    if others:
        raise InputError(f"{report} matches {len(others) + 1} files. Give --report one log.")
    _refuse_extra("--report takes one log, so check that its pattern matches no other.")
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

    return document, functools.partial(Translator, log, confirm, {}, **changes)


def _of_config(file: Path, settings: Settings) -> Callable[..., Any]:
    from mt_eval_harness._translate.rebuild.from_config import ConfigTranslator

    _refuse_extra("Give one at a time.")
    fields = dict(settings.fields)
    sharing = fields.pop("sharing", None)  # of the new text, and not of the config's corpus
    if "model" in fields:
        fields["model"] = [fields["model"]]
    with stdout_to_stderr():
        given = attrs.evolve(settings, fields=fields)
        config, *others = ConfigReader(file).under(read_toml(file), str(file), given)
    if others:
        raise InputError(f"{file} names several models. Choose one of them with -m.")
    return functools.partial(ConfigTranslator, config, file, {}, sharing=sharing)


def _refuse_extra(advice: str) -> None:
    if extra := click.get_current_context().args:
        raise click.UsageError(f"There are too many files, up to {extra[-1]}. {advice}")
