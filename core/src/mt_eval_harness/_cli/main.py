"""The `mt-eval` command."""

import errno
import os
import sys
from pathlib import Path
from typing import Any

import click

from mt_eval_harness._cli.export import export
from mt_eval_harness._cli.listing import list_group
from mt_eval_harness._cli.pluggable import PluggableGroup
from mt_eval_harness._cli.run import run
from mt_eval_harness._version import __version__
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.stopping import let_ctrl_c_end_the_process
from mt_eval_harness.terminal import abandon_stdout, echo


class _Main(PluggableGroup):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.main(*args, **kwargs)
        finally:
            let_ctrl_c_end_the_process()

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
    commands=[run, export, list_group],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="mt-eval")
def main() -> None:
    """Run a translation method on a corpus, score it, and compare runs.

    \b
    Example:
      mt-eval run --corpus axolotl-azz-dev --method learned-lexicon

    Exit codes: 0 done; 1 stopped; 2 bad usage or input; 3 done, but some entries failed.
    """
