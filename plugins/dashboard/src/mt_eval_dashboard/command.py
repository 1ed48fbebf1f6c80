"""`mt-eval dashboard`, and the same page as an exporter."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import click

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, make_private_folder, write_text
from mt_eval_harness.options import option
from mt_eval_harness.sharing import may_write, private_place, strictest
from mt_eval_harness.terminal import allow_local_only, echo, warn

if TYPE_CHECKING:
    from mt_eval_harness.logs import RunLog

_DEFAULT = Path("eval/dashboard.html")


class Html:
    """One offline page that ranks the runs and shows their outputs."""

    keeps_terms = True

    @attrs.frozen
    class Options:
        text: bool = option(True, "include the corpus's text and the outputs")
        allow_local_only: bool = option(False, "include local-only text outside a private folder")

    def __init__(self, options: Options | None = None) -> None:
        self._options = options or self.Options()

    def export(self, logs: Sequence[Mapping[str, Any]], destination: str | Path) -> list[Path]:
        """Write `dashboard.html` in the folder `destination`."""
        from mt_eval_harness.logs import typed

        path = Path(destination) / _DEFAULT.name
        runs = list(map(typed, logs))
        _write(runs, _terms(runs), path, self._options.text, self._options.allow_local_only)
        return [path]


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"The page to write.  [default: {_DEFAULT.as_posix()}]",
)
@click.option(
    "--no-text", is_flag=True, help="Show only scores, and no text from the corpus or the outputs."
)
@allow_local_only
def dashboard(
    logs: tuple[str, ...], output: Path | None, no_text: bool, allow_local_only: bool
) -> None:
    """Write one offline page that compares runs.

    \b
    Example:
      mt-eval dashboard eval/logs/*.json
    """
    from mt_eval_harness.logs import read_logs, typed

    runs = list(map(typed, read_logs(logs, warn)))
    terms = _terms(runs)
    if output is None and terms == "local-only" and not no_text:
        output = private_place(_DEFAULT.name)
    output = expanded(output or _DEFAULT)
    _write(runs, terms, output, not no_text, allow_local_only)
    # eval/ is seldom new, as the logs are below it, so it has no .gitignore of its own yet.
    if output == _DEFAULT and not (ignore := output.with_name(".gitignore")).exists():
        write_text(ignore, f"# Holds corpus text.\n/{output.name}\n/.gitignore\n")
    closed = sorted({run.corpus.id for run in runs if run.corpus.sharing != "open"})
    if closed and terms == "no-training" and not no_text:
        warn(
            f"The page holds the text of {', '.join(closed)}, whose terms are not open. "
            "To share only the scores, add --no-text."
        )
    echo(str(output))


def _terms(logs: "Sequence[RunLog]") -> Sharing:
    from mt_eval_harness.logs import sharing_terms

    return strictest(map(sharing_terms, logs))


def _write(
    logs: "Sequence[RunLog]", terms: Sharing, path: Path, text: bool, is_allowed: bool
) -> None:
    from mt_eval_dashboard.groups import describe
    from mt_eval_dashboard.page import is_ours, render
    from mt_eval_harness.comparison import without_keys

    if path.is_file() and not is_ours(path):
        raise InputError(f"{path} exists, and is no dashboard. Give -o another name.")
    if text and not (is_allowed or may_write(terms, path)):
        text = False
        warn(
            f"{path} has only the scores, since the runs hold local-only text. To read that too, "
            "run `mt-eval dashboard` with no -o. If its owners agree to share it, add "
            "--allow-local-only."
        )
    if text and not path.parent.is_dir():
        make_private_folder(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    write_text(path, render(without_keys(describe(logs, text), logs)))
