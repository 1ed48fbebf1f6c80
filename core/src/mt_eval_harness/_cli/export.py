"""`mt-eval export`."""

from pathlib import Path

import click

from mt_eval_harness._cli.flags import (
    FILE,
    PluggableCommand,
    option_values,
    registry,
    set_option,
)
from mt_eval_harness.terminal import allow_local_only, echo, stdout_to_stderr, warn


@click.command(cls=PluggableCommand, kinds=("exporters",))
@click.option(
    "--report",
    "reports",
    multiple=True,
    required=True,
    metavar="LOG",
    help="A run log or report. Repeatable.",
)
@click.argument("more", nargs=-1, metavar="[LOG]...")
@click.option(
    "--exporter", metavar="NAME", help="What to write: a name from `mt-eval list exporters`."
)
@set_option
@click.option(
    "-o",
    "--output-dir",
    type=FILE,
    default=".",
    help="The folder to write in.  [default: the working folder]",
)
@allow_local_only
@click.pass_context
def export(
    ctx: click.Context,
    reports: tuple[str, ...],
    more: tuple[str, ...],
    exporter: str | None,
    sets: tuple[str, ...],
    output_dir: Path,
    allow_local_only: bool,
) -> None:
    """Turn runs into something that another program uses, and print the paths written.

    \b
    Examples:
      mt-eval export --report eval/logs/report.json --name crk-v1 --type llm-coached --locales crk
      mt-eval export --report eval/logs/report.json --exporter html -o site
    """
    from mt_eval_harness._engine.session import Session
    from mt_eval_harness._jobs.export import export_logs
    from mt_eval_harness._jobs.reading import open_logs

    plugins = registry(ctx)
    component = plugins.get("exporters", exporter) if exporter else plugins.default("exporters")
    options = option_values(ctx, sets, in_use=[component.name])
    with stdout_to_stderr():
        logs = open_logs([*reports, *more], warn)
        paths = export_logs(
            Session(plugins), component, logs, output_dir, options, warn, _tell, allow_local_only
        )
    for path in paths:
        echo(str(path))


def _tell(message: str) -> None:
    echo(message, err=True)
