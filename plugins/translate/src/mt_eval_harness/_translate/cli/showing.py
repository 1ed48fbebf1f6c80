"""What `translate` shows: its lines, how far it has come, and what to check first."""

import contextlib
import hashlib
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import BinaryIO, cast

from mt_eval_harness._cli.summary import bars
from mt_eval_harness._translate.files.checking import Doubt
from mt_eval_harness._translate.files.output import Output
from mt_eval_harness._translate.files.work import Translation
from mt_eval_harness.terminal import echo, harmless, wrapped
from mt_eval_harness.text import counted, tidy


class LinePrinter:
    """Prints each line once it and all before it are done. A break inside one becomes a space."""

    def __init__(
        self, outcomes: Sequence[Translation | None], output: Output | None, stdout: BinaryIO
    ) -> None:
        self._outcomes, self._output, self._printed = outcomes, output, 0
        self._stream = None if output else stdout
        self._hash = hashlib.sha256()

    def close(self) -> None:
        if self._output and self._stream:
            self._stream.close()

    def print(self, to_the_end: bool = False) -> None:
        stream, lines = self._opened(), []
        while self._printed < len(self._outcomes):
            outcome = self._outcomes[self._printed]
            if outcome is None and not to_the_end:
                break
            line = outcome.text.replace("\r", " ").replace("\n", " ") if outcome else ""
            lines.append(f"{harmless(line) if stream.isatty() else line}\n".encode())
            self._printed += 1
        before, data = self._hash.hexdigest(), b"".join(lines)
        self._hash.update(data)
        if data and self._output:  # before they are written, in case it is killed meanwhile
            self._output.note_written([before, self._hash.hexdigest()])
        stream.write(data)
        stream.flush()

    def _opened(self) -> BinaryIO:
        """Not before the translator is open, so that a refusal leaves the output as it was."""
        if self._output and not self._stream:
            if kept := self._output.make_way():
                echo(kept, err=True)
            self._stream = self._output.path.open("wb")
        return cast(BinaryIO, self._stream)


@contextlib.contextmanager
def counter(name: str, total: int, may_draw: bool) -> Iterator[Callable[[int], None]]:
    """A bar in a terminal. Elsewhere it prints a line, ever less often, down to one a minute."""
    wait, last = 1.0, time.monotonic()
    with contextlib.ExitStack() as stack:
        bar, has_begun = None, False

        def show(done: int) -> None:
            nonlocal wait, last, bar, has_begun
            if may_draw and not has_begun:  # not before, since the user may be asked for consent
                bar = stack.enter_context(bars([{"name": name, "entries": total}]))
            has_begun = True
            if bar:
                bar(0, done)
            elif not sys.stderr.isatty() and 0 < done < total and time.monotonic() > last + wait:
                echo(f"{name}: {done:,} of {total:,}", err=True)
                wait, last = min(wait * 2, 60), time.monotonic()

        yield show


_MOST_LISTED, _LONGEST = 10, 40


def check_first(doubts: Mapping[str, Sequence[Doubt]], noun: str, list_all: bool) -> str:
    lines = ["", "A person should check these first."] if doubts else []
    for what, found in doubts.items():
        shown = found if list_all else found[:_MOST_LISTED]
        lines.append(f"{what}, in {counted(len(found), noun)}:")
        lines += [f"  {p.place}: {detail or excerpt(p.text)}" for p, detail in shown]
        if len(shown) < len(found):
            lines.append(f"  … and {len(found) - len(shown):,} more, which --list-all shows.")
    return "\n".join(lines)


def excerpt(text: str) -> str:
    """Without the numbered tags that stand for a document's markup."""
    text = tidy(re.sub(r"</?[a-z]{4,}\d+(/?)>", lambda tag: "…" * len(tag[1]), text))
    return f'"{text}"' if len(text) <= _LONGEST else f'"{text[:_LONGEST]}…"'


def word_lists(found: Mapping[str, Sequence[tuple[str, int]]], list_all: bool) -> str:
    lines = [""] if found else []
    for what, own in found.items():
        shown = own if list_all else own[: 2 * _MOST_LISTED]
        listed = ", ".join(f"{word}\u00a0({n:,})" if n > 1 else word for word, n in shown)
        rest = f", and {len(own) - len(shown):,} more, which --list-all shows"
        lines += [f"{what}:", wrapped(listed + rest * (len(shown) < len(own)), "  ", "  ")]
    return "\n".join(lines).replace("\u00a0", " ")
