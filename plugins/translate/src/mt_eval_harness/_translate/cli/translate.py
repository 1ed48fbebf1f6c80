"""`mt-eval translate`."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mt_eval_harness._flags import FILE
from mt_eval_harness._translate.cli.pipeline_command import pipeline_command
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import decode, expanded, read_lines, read_start
from mt_eval_harness.stopping import deadline
from mt_eval_harness.terminal import allow_local_only, echo, echo_json, stdout_to_stderr, warn

if TYPE_CHECKING:
    from mt_eval_harness._translate.rebuild.base import BaseTranslator


@pipeline_command("translate")
@click.argument("file", type=FILE, required=False)
@click.option("-o", "--output", type=FILE, help="Where to write.  [default: standard output]")
@click.option(
    "--sheet",
    type=FILE,
    metavar="FILE.xlsx|FILE.html",
    help="Also write the sentences with their drafts, as a workbook or a phone page, for a "
    "speaker to correct.",
)
@click.option(
    "--wording",
    metavar="en|es|FILE",
    help="What the sheet says to her.  [default: es for a Spanish source, or else en]",
)
@click.option("--lines", is_flag=True, help="Take any text file as one sentence a line.")
@click.option(
    "--list-all",
    is_flag=True,
    help="List every word and string that a person should check, and not only the first.",
)
@click.option(
    "--encoding", metavar="NAME", help="The encoding of a file that is not Unicode, such as cp1252."
)
@click.option(
    "--vouch-local",
    is_flag=True,
    help="Promise that the method keeps a local-only file on this machine.",
)
@allow_local_only
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="For programs: read a JSON list of sources on each line, and answer with a "
    "JSON list of results.",
)
def translate(
    log: dict[str, Any] | None,
    rebuild: "partial[BaseTranslator]",
    file: Path | None,
    output: Path | None,
    sheet: Path | None,
    wording: str | None,
    lines: bool,
    list_all: bool,
    encoding: str | None,
    vouch_local: bool,
    allow_local_only: bool,
    as_json: bool,
) -> None:
    """Translate a file, or standard input, with the pipeline of a log or a config.

    A .json, .po, .md, .srt or .docx file keeps its structure. In plain text, each line gives one
    line. Placeholders, tags and URLs come back whole, and a string that fails is named.

    \b
    Examples:
      mt-eval translate --report eval/logs/report.json sentences.txt
      mt-eval translate --report eval/logs/report.json locales/en.json -o locales/crk.json
      mt-eval translate --config best.toml text.docx -o draft.docx --sheet sheet.xlsx
    """
    from mt_eval_harness._translate.cli.translate_file import FileTranslation
    from mt_eval_harness._translate.files.inputs import terms_to_translate
    from mt_eval_harness._translate.files.sheet import SheetRequest

    ctx = click.get_current_context()
    ctx.with_resource(deadline())
    file = None if str(file) == "-" else file
    # While a method runs, what goes by such a name leads to standard error.
    output = None if str(output) in ("-", "/dev/stdout", "/dev/fd/1") else output
    if as_json and (output or sheet):
        raise InputError("--json answers on standard output. Leave out -o and --sheet.")
    if sheet and output and expanded(sheet).resolve() == output.resolve():
        raise InputError(f"{sheet} cannot be both the translation and its sheet. Name two files.")
    if file and re.search(rb'"format":\s*"mt-eval-run/', read_start(file, 2**16)):
        raise InputError(
            f"{file} is a run log, and not a text to translate. --report takes one log, so check "
            "that its pattern matches no other."
        )
    if vouch_local:
        rebuild = partial(rebuild, vouch_local=True)
    if as_json:
        terms = terms_to_translate(file, (), rebuild.keywords.get("sharing"))
        has_failed = _answer(partial(rebuild, sharing=terms), _requests(file, encoding))
    else:
        request = SheetRequest(expanded(sheet), wording) if sheet else None
        job = FileTranslation(rebuild, file, encoding, request, list_all, allow_local_only)
        has_failed = job.run(output, lines)
    ctx.exit(3 if has_failed else 0)


def _answer(rebuild: Callable[[], "BaseTranslator"], requests: Iterator[list[str]]) -> bool:
    """Whether any source failed."""
    import asyncio

    from mt_eval_harness._translate.strings.document import Passage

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
            if translator.note:
                echo(translator.note, err=True)
            for sources in requests:
                passages = [Passage(source if source.strip() else "") for source in sources]
                results = quietly(translator.translate_passages(passages))
                failed |= any(result["error"] for result in results)
                echo_json([{k: r[k] for k in ("predicted", "error", "usage")} for r in results])
                if translator.stopped:
                    raise StopRun(translator.stopped)
        finally:
            quietly(translator.__aexit__())
            for message in translator.warnings[len(at_start) :]:
                warn(message)
    return failed


def _requests(file: Path | None, encoding: str | None) -> Iterator[list[str]]:

    piped = (decode(line, Path("standard input"), encoding) for line in sys.stdin.buffer)
    for number, line in enumerate(read_lines(file, encoding) if file else piped, 1):
        try:
            sources = json.loads(line) if line.strip() else []
        except (ValueError, RecursionError):
            sources = None
        if not isinstance(sources, list) or not all(isinstance(source, str) for source in sources):
            raise InputError(
                f'Line {number} of the input must be a JSON list of texts, such as ["Hello"].'
            )
        yield sources
