"""`mt-eval dashboard`, and the same page as an exporter."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, make_private_folder, write_text
from mt_eval_harness.options import option
from mt_eval_harness.terminal import echo, warn

_DEFAULT = Path("eval/dashboard.html")


class Html:
    """One offline page that ranks the runs and shows their outputs."""

    @attrs.frozen
    class Options:
        text: bool = option(True, "include the corpus's text and the outputs")

    def __init__(self, options: Options | None = None) -> None:
        self._options = options or self.Options()

    def export(self, logs: Sequence[Mapping[str, Any]], destination: str | Path) -> list[Path]:
        """Write `dashboard.html` in the folder `destination`."""
        path = Path(destination) / _DEFAULT.name
        _write(logs, path, self._options.text)
        return [path]


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default=_DEFAULT,
    show_default=True,
    help="The page to write.",
)
@click.option(
    "--no-text", is_flag=True, help="Show only scores, and no text from the corpus or the outputs."
)
def dashboard(logs: tuple[str, ...], output: Path, no_text: bool) -> None:
    """Write one offline page that compares runs.

    \b
    Example:
      mt-eval dashboard eval/logs/*.json
    """
    from mt_eval_harness.logs import read_logs

    output = expanded(output)
    if output.exists() and output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output} exists and is not a page. Give -o a name that ends in .html.")
    runs = read_logs(logs, warn)
    _write(runs, output, not no_text)
    # eval/ is seldom new, as the logs are below it, so it has no .gitignore of its own yet.
    if output == _DEFAULT and not (ignore := output.with_name(".gitignore")).exists():
        write_text(ignore, f"# Holds corpus text.\n/{output.name}\n/.gitignore\n")
    closed = sorted({run["corpus"]["id"] for run in runs if run["corpus"]["sharing"] != "open"})
    if closed and not no_text:
        warn(
            f"The page holds the text of {', '.join(closed)}, whose terms are not open. "
            "To share only the scores, add --no-text."
        )
    echo(str(output))


def _write(logs: Sequence[Mapping[str, Any]], path: Path, text: bool) -> None:
    from mt_eval_dashboard.groups import describe
    from mt_eval_dashboard.page import render

    if text or not path.parent.is_dir():
        make_private_folder(path.parent)
    write_text(path, render(describe(logs, text)))
