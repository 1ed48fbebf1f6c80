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
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness._terms import Rows
from mt_eval_harness._translate.cli.findings import findings
from mt_eval_harness._translate.cli.showing import LinePrinter, counter, excerpt
from mt_eval_harness._translate.files import checking, inputs
from mt_eval_harness._translate.files.output import Output, check_not_input, encoded, pass_terms_on
from mt_eval_harness._translate.files.sheet import Sheet, SheetRequest
from mt_eval_harness._translate.files.work import Translation, Translations
from mt_eval_harness._translate.rebuild.base import BaseTranslator
from mt_eval_harness._translate.strings.document import Adapting, Merging, Passage
from mt_eval_harness._version import __version__
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import expanded, hash_value, read_bytes, write_bytes
from mt_eval_harness.sharing import check_writable
from mt_eval_harness.terminal import echo, harmless, money, stdout_to_stderr, warn, wrapped
from mt_eval_harness.text import counted, short_list


class FileTranslation:
    """With no `file`, standard input is read."""

    def __init__(
        self,
        rebuild: "partial[BaseTranslator]",
        file: Path | None,
        encoding: str | None,
        sheet: SheetRequest | None,
        list_all: bool,
        allow_local_only: bool,
    ) -> None:
        self._rebuild, self._file, self._encoding = rebuild, file, encoding
        self._sheet_request, self._list_all, self._may_leave = sheet, list_all, allow_local_only
        self._stopped: str | None = None
        self._has_begun, self._told = False, 0

    def run(self, out: Path | None, as_lines: bool) -> bool:
        """Whether any string failed. A stop raises StopRun."""
        format_ = None if as_lines or not self._file else inputs.format_of(self._file)
        with _standard_output([self._file] if self._file and not out else []) as stdout:
            if format_ and self._file:
                return self._document(format_, self._file, out, stdout)
            return self._lines(as_lines, out, stdout)

    def _lines(self, is_forced: bool, out: Path | None, stdout: BinaryIO) -> bool:
        name = self._file or Path("standard input")
        data = read_bytes(name) if self._file else sys.stdin.buffer.read(limits.FILE_BYTES + 1)
        limits.check_size(name, len(data))
        lines = inputs.read_lines(data, name, self._encoding, is_forced)
        passages = [Passage(line.strip(), f"Line {n}") for n, line in enumerate(lines, 1)]
        output = self._prepare([line.split("\t") for line in lines if line.strip()], out, None)
        work = Translations(passages, self._config, self._journal)
        with contextlib.closing(LinePrinter(work.outcomes, output, stdout)) as printer:
            self._translate(work, printer, bool(output) or not stdout.isatty())
            if self._stopped and not work.is_interrupted:  # as for any failure, lines stay aligned
                printer.print(to_the_end=True)
        done = [(p, outcome) for p, outcome in zip(passages, work.outcomes, strict=True) if outcome]
        self._pass_terms_on(done, output)
        summary = _summary(done, len(lines), "line", output, work) if output else ""
        return self._conclude(done, work, "line", [summary])

    def _document(self, format_: Component, file: Path, out: Path | None, stdout: BinaryIO) -> bool:
        document = inputs.read_document(format_, file, self._encoding)
        if not out and stdout.isatty() and file.suffix.lower() == ".docx":
            raise InputError(f"{file} cannot be shown here. Give -o and a file's name.")
        output = self._prepare([[passage.text] for passage in document.passages], out, format_)
        if isinstance(document, Adapting) and (locale := self._translator.locales[1]):
            document.into(locale, self._translator.plurals)
        kept: Collection[int] = ()
        if output and output.is_someones:
            kept = cast(Merging, document).keep_edits(output.path, output.record)
        wanted = {n: passage for n, passage in enumerate(document.passages) if n not in kept}
        distinct = list(dict.fromkeys(wanted.values()))
        work = Translations(distinct, self._config, self._journal)
        self._translate(work, None, shows_bar=True)
        outcomes, done = dict(zip(distinct, work.outcomes, strict=True)), []
        for position, passage in wanted.items():
            if (outcome := outcomes[passage]) and not outcome.error:
                try:
                    if not outcome.text.strip():
                        raise ValueError("The method gave no text.")
                    document.put(position, outcome.text)
                except ValueError as reason:
                    outcome = Translation("", str(reason), drafts=outcome.drafts)
            elif outcome and outcome.partly:
                with contextlib.suppress(ValueError):
                    document.put(position, outcome.partly)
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
            code = [p for p in wanted.values() if checking.is_code(p)]
            text = [own for own in done if not checking.is_code(own[0])]
            said = [
                _summary(text, len(wanted) - len(code), "string", output, work),
                *document.notes,
            ]
            if code:
                places = short_list([passage.place for passage in code], 10)
                said.append(
                    f"Left {counted(len(code), 'string')} with no words but code: {places}."
                )
        return self._conclude(done, work, "string", said)

    def _prepare(self, rows: Rows, out: Path | None, format_: Component | None) -> Output | None:
        """Build the translator under this text's terms, and check where its work is to go."""
        terms = inputs.terms_to_translate(self._file, rows, self._rebuild.keywords.get("sharing"))
        self._translator = translator = self._rebuild(sharing=terms)
        self._config = translator.config
        file, cache, memory = self._file, expanded(self._config.cache_dir), translator.recall.memory
        used: list[Path | int] = [file or 0, *translator.files, *([memory.path] if memory else [])]
        can_merge = bool(format_ and getattr(format_.factory, "keeps_edits", False))
        output = Output(out, used, cache, can_merge) if out else None
        if out:
            inputs.check_same_kind(file, format_, out)
        if output and not output.path.is_char_device():
            check_writable(translator.sharing, output.path, self._may_leave)
        request = self._sheet_request
        self._sheet = Sheet(request, translator, cache, self._may_leave) if request else None
        # What is piped in has no name to be known by. Its lines are out as soon as they are done.
        key = [
            translator.identity,
            translator.recall.hash,
            __version__,
            str(file and file.resolve()),
        ]
        self._journal = Journal(cache, hash_value(key)) if file and file.is_file() else None
        return output

    def _pass_terms_on(self, done: checking.Done, output: Output | None) -> None:
        if output and self._translator.sharing == "local-only":
            pass_terms_on(
                output.path, [own.text for p, own in done if own.text not in ("", p.text)]
            )

    def _translate(self, work: Translations, printer: LinePrinter | None, shows_bar: bool) -> None:
        with counter("Translating", len(work.outcomes), shows_bar) as show:
            try:
                work.run(self._translator, partial(self._report, work, printer, show))
            finally:
                self._tell_warnings()
        if work.finished < len(work.outcomes):
            self._stopped = (
                "It was interrupted." if work.is_interrupted else self._translator.stopped
            )

    def _report(
        self, work: Translations, printer: LinePrinter | None, show: Callable[[int], None]
    ) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._tell_warnings()
            _tell(wrapped(self._translator.note or "", "", ""))
            if work.resumed:
                _tell(f"Took up {counted(work.resumed, 'translation')} from an earlier attempt.")
        if printer:
            printer.print()
        show(work.finished)

    def _tell_warnings(self) -> None:
        for message in self._translator.warnings[self._told :]:
            warn(message)
        self._told = len(self._translator.warnings)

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
        for message in findings(
            done, self._translator, noun, self._list_all, self._sheet, self._file
        ):
            _tell(message)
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
