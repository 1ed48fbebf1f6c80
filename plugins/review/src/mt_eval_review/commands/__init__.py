"""`mt-eval review`."""

import click

from mt_eval_review.commands.answers import corrections, import_, results, withdraw
from mt_eval_review.commands.asking import create, pack, serve


@click.group(commands=[create, pack, serve, import_, results, corrections, withdraw])
def review() -> None:
    """Ask speakers to rate and correct outputs, without knowing which run wrote them.

    \b
    Example:
      mt-eval review create review eval/logs/*.json --reviewer speaker-1
      mt-eval review pack review --reviewer speaker-1 -o speaker-1.html
      mt-eval review import review answers-speaker-1.json
      mt-eval review results review
    """
