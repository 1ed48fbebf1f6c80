"""`mt-eval export`."""

from pathlib import Path

import click

from mt_eval_harness._cli.pluggable import PluggableCommand, registry
from mt_eval_harness._flags import FILE
from mt_eval_harness._settings import Settings
from mt_eval_harness.stopping import deadline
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
    settings: Settings,
    output_dir: Path,
    allow_local_only: bool,
) -> None:
    """Turn runs into something that another program uses, and print the paths written.

    \b
    Examples:
      mt-eval export --report eval/logs/report.json --name crk-v1 --type llm-coached --locales crk
      mt-eval export --report eval/logs/report.json --exporter html -o site
    """
    from mt_eval_harness._export import export_logs
    from mt_eval_harness._log.opening import open_files
    from mt_eval_harness._pipeline.session import Session

    plugins = registry(ctx)
    component = plugins.get("exporters", exporter) if exporter else plugins.default("exporters")
    options = settings.routed([component]).changes()["options"]
    ctx.with_resource(deadline())
    with stdout_to_stderr():
        logs = open_files([*reports, *more], warn)
        paths = export_logs(
            Session(plugins), component, logs, output_dir, options, warn, _tell, allow_local_only
        )
    for path in paths:
        echo(str(path))


def _tell(message: str) -> None:
    echo(message, err=True)
