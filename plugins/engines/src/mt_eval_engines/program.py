"""What the methods that run a program have in common."""

import re
from collections.abc import Sequence
from pathlib import Path

import attrs

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.options import CallOptions
from mt_eval_calls.service import Service
from mt_eval_harness.context import Context
from mt_eval_harness.options import option
from mt_eval_harness.terminal import echo
from mt_eval_harness.text import counted


@attrs.frozen(kw_only=True)
class ProgramOptions(CallOptions):
    retries: int = option(1, "further tries of an entry that fails", minimum=0, fingerprint=False)
    stop_after: int = option(
        0,
        "stop the run when so many entries in a row fail every try; 0 never does",
        minimum=0,
        fingerprint=False,
    )


class Program(Service):
    """An entry is cut wherever the program would see the end of one, and put together again."""

    revision = "1"
    price: float | None = 0.0
    cut_at: re.Pattern[str]
    """Has one group, which holds what lies between two parts."""
    ending: str
    unit: str

    def __init__(self, options: ProgramOptions, context: Context) -> None:
        super().__init__(options, context)
        self._seconds, self._folder = options.timeout, Path.cwd()
        self._words: list[str] = []
        self._has_timed_out = False

    def parts_of(self, output: str) -> list[str]:
        raise NotImplementedError

    async def send(self, texts: Sequence[str]) -> list[str]:
        from mt_eval_engines.process import run

        entries = [self.cut_at.split(text) for text in texts]
        parts = [part for entry in entries for part in entry[::2] if part.strip()]
        given = "".join(part + self.ending for part in parts)
        output, problem, said, is_late = await run(self._words, given, self._folder, self._seconds)
        if not problem and len(made := self.parts_of(output)) != len(parts):
            problem = f"wrote {counted(len(made), self.unit)} for {len(parts):,}"
        if problem:
            message = f"{Path(self._words[0]).name} {problem}" + (f": {said}" if said else "")
            if is_late and len(texts) > 1 and not self._has_timed_out:
                self._has_timed_out = True
                echo(f"{self.name}: the program {problem}. Trying smaller batches.", err=True)
            alone = Remedy.FAIL if is_late else Remedy.RETRY
            raise Fault(message, Remedy.SPLIT if len(texts) > 1 else alone)
        translations = iter(made)
        return [
            "".join(
                next(translations) if n % 2 == 0 and piece.strip() else piece
                for n, piece in enumerate(entry)
            )
            for entry in entries
        ]
