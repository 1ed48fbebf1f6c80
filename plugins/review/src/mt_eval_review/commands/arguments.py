"""The arguments that the commands share."""

from pathlib import Path
from typing import Any

import click


def _home(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    return path.expanduser()


PATH = click.Path(path_type=Path)
FOLDER = click.argument("folder", metavar="DIR", type=PATH, callback=_home)
OUTPUT: dict[str, Any] = {"required": True, "type": PATH, "callback": _home}
