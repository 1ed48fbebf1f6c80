"""The arguments that the commands share."""

from pathlib import Path
from typing import Any

import click

from mt_eval_harness.files import expanded


def _home(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    return expanded(path)


def _review(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    """Each command notes where the review is, so that `compare` finds it wherever it has moved."""
    from mt_eval_review.finding import remember

    folder = expanded(path)
    remember(folder)
    return folder


PATH = click.Path(path_type=Path)
FOLDER = click.argument("folder", metavar="DIR", type=PATH, callback=_review)
OUTPUT: dict[str, Any] = {"required": True, "type": PATH, "callback": _home}
