"""The `mt-eval` command."""

import errno
import gc
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from mt_eval_harness import __version__
from mt_eval_harness._cli.compare import compare
from mt_eval_harness._cli.deadline import deadline
from mt_eval_harness._cli.exiting import skip_cleanup
from mt_eval_harness._cli.export import export
from mt_eval_harness._cli.flags import PluggableGroup
from mt_eval_harness._cli.listing import list_group
from mt_eval_harness._cli.repeats import repeated_flags
from mt_eval_harness._cli.rescore import test
from mt_eval_harness._cli.run import run
from mt_eval_harness._cli.terms import terms
from mt_eval_harness._cli.translate import translate
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.terminal import abandon_stdout, echo, warn

_KEPT = " What it has translated is kept for the next run."


class _Main(PluggableGroup):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        gc.set_threshold(200_000)  # a corpus is many small objects that all stay
        try:
            return self.main(*args, **kwargs)
        finally:  # Python now waits for any thread that a method has left, unless Ctrl-C ends it
            signal.signal(signal.SIGINT, signal.SIG_DFL)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
            if getattr(sys, stream) is None:  # closed by whoever started us
                setattr(sys, stream, Path(os.devnull).open(mode))  # noqa: SIM115
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # click prints the help by itself, and a plugin may print too
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            echo(f"Stopped: {abandon_stdout(error)}", err=True)
            sys.exit(1)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        skip_cleanup()
        super().format_help(ctx, formatter)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            for message in repeated_flags(command, rest, ctx):
                warn(message)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except MemoryError:
            echo("Stopped: there is not enough memory. Split the largest file.", err=True)
            ctx.exit(1)
        except StopRun as error:
            echo(f"Stopped: {error}", err=True)
            ctx.exit(1)


@click.group(
    "mt-eval",
    cls=_Main,
    commands=[run, test, compare, export, translate, terms, list_group],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="mt-eval")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Run a translation method on a corpus, score it, and compare runs.

    \b
    Example:
      mt-eval run --corpus axolotl-azz-dev --method learned-lexicon

    Exit codes: 0 done; 1 stopped; 2 bad usage or input; 3 done, but some entries failed.
    """
    if ctx.invoked_subcommand in ("compare", "list"):
        skip_cleanup()
    # A plugin's command, such as a server, decides for itself how long it takes to stop.
    if ctx.invoked_subcommand in main.commands:
        ctx.with_resource(deadline(_KEPT if ctx.invoked_subcommand == "run" else ""))
