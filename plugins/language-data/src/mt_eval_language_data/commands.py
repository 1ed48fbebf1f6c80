"""The ``mt-eval data`` group."""

import click

from mt_eval_language_data.check.command import check
from mt_eval_language_data.get_command import get


@click.group(commands=[get, check])
def data() -> None:
    """Get a benchmark or an analyser, or check a corpus.

    \b
    Example:
      mt-eval data check dev.tsv
    """
