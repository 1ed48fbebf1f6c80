"""Commands that use a log's pipeline, and `mt-eval translate`."""

import functools
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mt_eval_harness._cli.flags import (
    FILE,
    PluggableCommand,
    dictionary_option,
    fst_option,
    option_values,
    set_option,
)
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.terminal import echo, echo_json, print_result, stdout_to_stderr, warn

if TYPE_CHECKING:
    from mt_eval_harness.rebuilding import Translator

_CHANGES = ("fst", "dictionary", "train", "train_reference_file", "method", "model", "cache_dir")
_OPTIONS = (
    click.option("--report", required=True, type=FILE, metavar="LOG", help="The run to use."),
    click.option(
        "--trust",
        is_flag=True,
        help="Run the code and programs, and use the endpoints, that it names.",
    ),
    fst_option,
    dictionary_option,
    click.option("--train", metavar="FILE", help="The training text, if it has moved."),
    click.option("--train-reference-file", type=FILE, help="Its translations, if they have moved."),
    click.option(
        "--method",
        metavar="FILE.py:CLASS",
        help="Your class, if it has moved or was run as an object.",
    ),
    click.option("-m", "--model", metavar="FOLDER", help="The model, if it has moved."),
    click.option(
        "--cache-dir", type=FILE, help="Where replies are kept.  [default: as in the run]"
    ),
    set_option,
)


def pipeline_command(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    """In place of `click.command`, for a command that takes `--report` and flags for moved files.

    The function gets `log`, and `rebuild`, which gives a new `rebuilding.Translator`.
    """

    def decorate(function: Callable[..., Any]) -> click.Command:
        @functools.wraps(function)
        def callback(report: Path, trust: bool, sets: tuple[str, ...], **flags: Any) -> Any:
            from mt_eval_harness.logs import read_log
            from mt_eval_harness.rebuilding import Translator

            log = read_log(report)
            changes = {key: value for key in _CHANGES if (value := flags.pop(key)) is not None}
            in_use = [layer["name"] for layer in log["pipeline"]]
            changes["options"] = option_values(click.get_current_context(), sets, in_use=in_use)

            @functools.cache
            def confirm(statement: str) -> bool:
                if trust or not (sys.stdin.isatty() and sys.stderr.isatty()):
                    return trust
                echo(statement, err=True)
                return click.confirm("Go ahead?", err=True)

            rebuild = functools.partial(Translator, log, confirm, {}, **changes)
            return function(log=log, rebuild=rebuild, **flags)

        for option in reversed(_OPTIONS):
            callback = option(callback)
        return click.command(name, cls=PluggableCommand, kinds=("methods", "stages"))(callback)

    return decorate


@pipeline_command("translate")
@click.argument("file", type=FILE, required=False)
@click.option("--encoding", metavar="NAME", help="For a file that is not Unicode: cp1252…")
@click.option(
    "--json", "as_json", is_flag=True, help="Answer each JSON list of sources, one a line, at once."
)
def translate(
    log: dict[str, Any],
    rebuild: Callable[[], "Translator"],
    file: Path | None,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Translate a text file, or standard input, with the pipeline that a log measured.

    Each line gives one line. A line that fails is left empty, and reported.

    \b
    Example:
      mt-eval translate --report eval/logs/report.json sentences.txt
    """
    import asyncio

    with stdout_to_stderr():
        translator = rebuild()
    failed = False
    with asyncio.Runner() as runner:

        def quietly(step: Any) -> Any:
            with stdout_to_stderr():
                return runner.run(step)

        quietly(translator.__aenter__())
        at_start = translator.warnings
        try:
            for message in at_start:
                warn(message)
            for sources in _requests(file, encoding, as_json):
                results = quietly(translator.translate(sources))
                failed |= any(result["error"] for result in results)
                (_print_json if as_json else _print_lines)(results)
                if translator.stopped:
                    raise StopRun(translator.stopped)
        finally:
            quietly(translator.__aexit__())
            for message in translator.warnings[len(at_start) :]:
                warn(message)
    click.get_current_context().exit(3 if failed else 0)


def _requests(file: Path | None, encoding: str | None, as_json: bool) -> Iterator[list[str]]:
    from mt_eval_harness._base.decoding import decode, split_lines
    from mt_eval_harness.files import read_text

    is_piped = file is None or str(file) == "-"
    if is_piped and as_json:
        lines: Any = (decode(line, Path("standard input"), encoding) for line in sys.stdin.buffer)
    else:
        text = (
            decode(sys.stdin.buffer.read(), Path("standard input"), encoding)
            if file is None or is_piped
            else read_text(file, encoding)
        )
        lines = split_lines(text)
    if not as_json:
        yield lines
        return
    for number, line in enumerate(lines, 1):
        try:
            sources = json.loads(line) if line.strip() else []
        except (ValueError, RecursionError):
            sources = None
        if not isinstance(sources, list) or not all(isinstance(source, str) for source in sources):
            raise InputError(
                f'Line {number} of the input must be a JSON list of texts, such as ["Hello"].'
            )
        yield sources


def _print_json(results: list[dict[str, Any]]) -> None:
    echo_json([{key: result[key] for key in ("predicted", "error", "usage")} for result in results])


def _print_lines(results: list[dict[str, Any]]) -> None:
    """Always UTF-8, like any file of ours; a line break inside a translation becomes a space."""
    for number, result in enumerate(results, 1):
        line = result["predicted"].replace("\r", " ").replace("\n", " ")
        if sys.stdout.isatty():
            echo(line)
        else:
            print_result(line.encode())
        if result["error"]:
            warn(f"Line {number} failed: {result['error']}")
