"""The `mt-eval` command."""

import gc
from typing import Any

import click

from mt_eval_harness import __version__
from mt_eval_harness._cli.compare import compare
from mt_eval_harness._cli.export import export
from mt_eval_harness._cli.listing import list_group
from mt_eval_harness._cli.pluggable import PluggableGroup
from mt_eval_harness._cli.rebuilt import translate
from mt_eval_harness._cli.run import run
from mt_eval_harness._cli.test import test
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.terminal import echo


class _Main(PluggableGroup):
    def invoke(self, ctx: click.Context) -> Any:
        # Corpora and dictionaries are many small objects and no cycles; looking for some is slow.
        gc.set_threshold(200_000, 20, 20)
        try:
            return super().invoke(ctx)
        except InputError as error:
            echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except StopRun as error:
            echo(f"Stopped: {error}", err=True)
            ctx.exit(1)


@click.group(
    "mt-eval",
    cls=_Main,
    commands=[run, test, compare, export, translate, list_group],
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
