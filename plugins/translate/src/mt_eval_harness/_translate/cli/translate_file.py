"""`mt-eval translate` on lines or on a document: what is written, and what is said of it."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from mt_eval_harness import limits
from mt_eval_harness._log.journal import Journal
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness._translate.cli.showing import LinePrinter, check_first, counter, excerpt
from mt_eval_harness._translate.files import checking, inputs
from mt_eval_harness._translate.files.output import (
    Output,
    check_not_input,
    encoded,
    files_of,
    pass_terms_on,
)
from mt_eval_harness._translate.files.work import Translation, Translations
from mt_eval_harness._translate.rebuild.restore import config_of
from mt_eval_harness._translate.rebuild.translator import Translator
from mt_eval_harness._translate.strings.document import Merging, Passage
from mt_eval_harness._version import __version__
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import expanded, hash_value, read_bytes, write_bytes
from mt_eval_harness.sharing import check_writable
from mt_eval_harness.terminal import echo, harmless, money, stdout_to_stderr, warn
from mt_eval_harness.text import counted


class FileTranslation:
    """With no `file`, standard input is read."""

    def __init__(
        self,
        log: RunLog,
        rebuild: "partial[Translator]",
        file: Path | None,
        encoding: str | None,
        list_all: bool,
        allow_local_only: bool,
    ) -> None:
        self._log, self._rebuild = log, rebuild
        self._file, self._encoding, self._list_all = file, encoding, list_all
        given = rebuild.keywords
        self._config = config_of(
            log, {key: given[key] for key in ("fst", "cache_dir") if key in given}
        )
        self._cache = expanded(self._config.cache_dir)
        self._inputs: list[Path | int] = [file or 0, Path(log.name), *files_of(log, self._config)]
        # What is piped in has no name to be known by. Its lines are out as soon as they are done.
        key = [
            self._log.run_id,
            self._log.fingerprint.hash,
            __version__,
            str(file and file.resolve()),
        ]
        self._journal = Journal(self._cache, hash_value(key)) if file and file.is_file() else None
        self._stopped: str | None = None
        self._given_terms, self._may_leave = given.get("sharing"), allow_local_only
        self._is_local, self._has_begun, self._told = False, False, 0

    def run(self, out: Path | None, as_lines: bool) -> bool:
        """Whether any string failed. A stop raises StopRun."""
        format_ = None if as_lines or not self._file else inputs.format_of(self._file)
        can_merge = bool(format_ and getattr(format_.factory, "keeps_edits", False))
        output = Output(out, self._inputs, self._cache, can_merge) if out else None
        with _standard_output(self._inputs if self._file and not output else []) as stdout:
            if format_ and self._file:
                return self._document(format_, self._file, output, stdout)
            return self._lines(as_lines, output, stdout)

    def _lines(self, is_forced: bool, output: Output | None, stdout: BinaryIO) -> bool:
        name = self._file or Path("standard input")
        data = read_bytes(name) if self._file else sys.stdin.buffer.read(limits.FILE_BYTES + 1)
        limits.check_size(name, len(data))
        lines = inputs.read_lines(data, name, self._encoding, is_forced)
        passages = [Passage(line.strip(), f"Line {n}") for n, line in enumerate(lines, 1)]
        translator = self._translator([line.split("\t") for line in lines if line.strip()], output)
        work = Translations(passages, self._config, self._journal)
        with contextlib.closing(LinePrinter(work.outcomes, output, stdout)) as printer:
            self._translate(translator, work, printer, bool(output) or not stdout.isatty())
            if self._stopped and not work.is_interrupted:  # as for any failure, lines stay aligned
                printer.print(to_the_end=True)
        done = [(p, outcome) for p, outcome in zip(passages, work.outcomes, strict=True) if outcome]
        self._pass_terms_on(done, output)
        summary = _summary(done, len(lines), "line", output, work) if output else ""
        return self._conclude(done, work, "line", [summary])

    def _document(
        self, format_: Component, file: Path, output: Output | None, stdout: BinaryIO
    ) -> bool:
        document = inputs.read_document(format_, file, self._encoding)
        if not output and stdout.isatty() and file.suffix.lower() == ".docx":
            raise InputError(f"{file} cannot be shown here. Give -o and a file's name.")
        translator = self._translator([[passage.text] for passage in document.passages], output)
        kept: Collection[int] = ()
        if output and output.is_someones:
            kept = cast(Merging, document).keep_edits(output.path, output.record)
        wanted = {n: passage for n, passage in enumerate(document.passages) if n not in kept}
        distinct = list(dict.fromkeys(wanted.values()))
        work = Translations(distinct, self._config, self._journal)
        self._translate(translator, work, None, shows_bar=True)
        outcomes, done = dict(zip(distinct, work.outcomes, strict=True)), []
        for position, passage in wanted.items():
            if (outcome := outcomes[passage]) and not outcome.error:
                try:
                    if not outcome.text.strip():
                        raise ValueError("The method gave no text.")
                    document.put(position, outcome.text)
                except ValueError as reason:
                    outcome = Translation("", str(reason))
            done += [(passage, outcome)] if outcome else []
        said = [f"{output.path} was left as it was."] if output and output.path.exists() else []
        # Half a translation replaces no file, and goes down no pipe.
        if not self._stopped or (output and done and not output.path.exists()):
            data = encoded(document.content(), read_bytes(file)[:4])
            _write(data, output, stdout)
            if output:
                hashes = [] if output.is_someones else [hashlib.sha256(data).hexdigest()]
                output.note_written(hashes, getattr(document, "record", None))
            self._pass_terms_on(done, output)
            said = [_summary(done, len(wanted), "string", output, work), *document.notes]
        return self._conclude(done, work, "string", said)

    def _translator(self, rows: Sequence[Sequence[str]], output: Output | None) -> Translator:
        """Under the terms of this text, and only if its translation may go to the output."""
        terms = inputs.terms_to_translate(self._file, rows, self._given_terms)
        translator = self._rebuild(sharing=terms)
        self._is_local = translator.sharing == "local-only"
        if output and not output.path.is_char_device():
            check_writable(translator.sharing, output.path, self._may_leave)
        return translator

    def _pass_terms_on(self, done: checking.Done, output: Output | None) -> None:
        if output and self._is_local:
            pass_terms_on(
                output.path, [own.text for p, own in done if own.text not in ("", p.text)]
            )

    def _translate(
        self,
        translator: Translator,
        work: Translations,
        printer: LinePrinter | None,
        shows_bar: bool,
    ) -> None:
        with counter("Translating", len(work.outcomes), shows_bar) as show:
            try:
                work.run(translator, partial(self._report, translator, work, printer, show))
            finally:
                self._tell_warnings(translator)
        if work.finished < len(work.outcomes):
            self._stopped = "It was interrupted." if work.is_interrupted else translator.stopped

    def _report(
        self,
        translator: Translator,
        work: Translations,
        printer: LinePrinter | None,
        show: Callable[[int], None],
    ) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._tell_warnings(translator)
            if work.resumed:
                _tell(f"Took up {counted(work.resumed, 'translation')} from an earlier attempt.")
        if printer:
            printer.print()
        show(work.finished)

    def _tell_warnings(self, translator: Translator) -> None:
        for message in translator.warnings[self._told :]:
            warn(message)
        self._told = len(translator.warnings)

    def _conclude(
        self, done: checking.Done, work: Translations, noun: str, said: Sequence[str]
    ) -> bool:
        failed = [(passage, outcome) for passage, outcome in done if outcome.error]
        for passage, outcome in failed:
            source = f" ({excerpt(passage.text)})" if noun == "string" else ""
            warn(f"{passage.place}{source} failed: {outcome.error}")
        for message in said:
            _tell(message)
        journal = self._journal
        is_kept = journal and journal.path.exists() and not journal.problem
        if self._stopped:
            count = f"It finished {work.finished:,} of {counted(len(work.outcomes), noun)}."
            advice = " They are kept: give the same command to go on." if is_kept else ""
            raise StopRun(f"{self._stopped} {count}{advice}")
        if journal and not failed:
            journal.remove()
        good = [(passage, outcome) for passage, outcome in done if not outcome.error]
        analyser = checking.find_analyser(self._log, self._config) if good else ""
        if isinstance(analyser, str) and analyser and self._config.fst:
            warn(f"No word was checked against the analyser: {analyser}")
        doubts = checking.doubts(good, None if isinstance(analyser, str) else analyser)
        _tell(check_first(doubts, noun, self._list_all))
        return bool(failed)


@contextlib.contextmanager
def _standard_output(inputs_: Sequence[Path | int]) -> Iterator[BinaryIO]:
    """For the results alone: whatever a method prints meanwhile goes to stderr."""
    with contextlib.ExitStack() as stack:
        stream = sys.stdout.buffer
        if sys.__stdout__ in (sys.stdout, None):  # None if it was closed, and now leads nowhere
            check_not_input(os.fstat(1), "Standard output", inputs_[:1])
            stream = stack.enter_context(os.fdopen(os.dup(1), "wb"))
        stack.enter_context(stdout_to_stderr())
        yield stream


def _write(data: bytes, output: Output | None, stdout: BinaryIO) -> None:
    if output is None:
        shown = harmless(data.decode(errors="replace").replace("\r", "")) if stdout.isatty() else ""
        stdout.write(shown.encode() or data)
        stdout.flush()
        return
    _tell(output.make_way(data))
    if output.path.exists() and not output.path.is_file():  # a pipe or a device is not replaced
        output.path.write_bytes(data)
    else:
        write_bytes(output.path.resolve(), data)


def _summary(
    done: checking.Done, total: int, noun: str, output: Output | None, work: Translations
) -> str:
    good = sum(not outcome.error for _, outcome in done)
    where = f" into {output.path}" if output else ""
    cost = (
        f" They cost {money(work.cost)}, counting any that came from a cache." if work.cost else ""
    )
    rest = " The rest are not translated in it."
    return f"Translated {good:,} of {counted(total, noun)}{where}.{cost}{rest * (good < total)}"


def _tell(message: str | None) -> None:
    if message:
        echo(message, err=True)
