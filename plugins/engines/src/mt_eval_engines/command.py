"""The method `command`."""

import re
from pathlib import Path
from typing import Any

import attrs

from mt_eval_engines.invocation import Invocation
from mt_eval_engines.program import Program, ProgramOptions
from mt_eval_harness.context import Context
from mt_eval_harness.options import option


@attrs.frozen(kw_only=True)
class _Options(ProgramOptions):
    run: str = option("", "the program and its arguments; no shell reads them", needs_trust=True)
    files: tuple[Path, ...] = option((), "other files or folders that decide its output")
    copies: int = option(1, "how many copies of it may run at once", minimum=1, fingerprint=False)
    price: float = option(
        0.0, "what a million characters cost, in US dollars", minimum=0, fingerprint=False
    )


class Command(Program):
    """Any program that reads lines and writes one line for each."""

    name = "command"
    Options = _Options
    opaque = True
    cut_at = re.compile(r"([\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+)")
    ending, unit = "\n", "line"

    def __init__(self, options: _Options, context: Context) -> None:
        super().__init__(options, context)
        self.price, self.most_at_once = options.price, options.copies
        self._invocation = Invocation(self.name, options.run, options.files, context.config)
        self._words = self._invocation.words

    def parts_of(self, output: str) -> list[str]:
        lines = output.removesuffix("\n").split("\n") if output else []
        return [line.removesuffix("\r") for line in lines]

    def fingerprint(self) -> dict[str, Any]:
        return self._invocation.fingerprint()
