"""The metric `program`."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import attrs

from mt_eval_engines.invocation import Invocation
from mt_eval_harness.context import Context
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.files import hash_value
from mt_eval_harness.metrics import Segment, ratio
from mt_eval_harness.options import option
from mt_eval_harness.text import counted, tidy


class ProgramMetric:
    """The mean of the scores that any program gives, such as COMET's. Higher must be better."""

    label = "Program"
    vectorized = True

    @attrs.frozen(kw_only=True)
    class Options:
        run: str = option(
            cast(str, attrs.NOTHING),
            "the program and its arguments; no shell reads them",
            needs_trust=True,
        )
        files: tuple[Path, ...] = option((), "other files or folders that decide its scores")
        timeout: float = option(
            14400.0, "seconds that it may take over all the entries", minimum=1, fingerprint=False
        )

    def __init__(self, options: Options, context: Context) -> None:
        self.sends_to = () if context.config.vouch_local else None
        if context.sharing == "local-only" and self.sends_to is None:
            raise Unavailable(
                "the text is local-only, and no one can see where a program sends it. If it keeps "
                "all text on this machine, give --vouch-local"
            )
        self._invocation = Invocation("program", options.run, options.files, context.config)
        self._seconds, self._folder = options.timeout, Path.cwd()
        self._scores: dict[str, float] = {}
        self._own_signature = ""

    def signature(self, segments: Sequence[Segment]) -> str:
        """Arguments may hold a key, so they count only in the hash."""
        program, *arguments = self._invocation.words
        files = self._invocation.fingerprint()
        name = self._own_signature or Path(program).name
        return f"program:{name}|run:{hash_value([arguments, files])[:12]}"

    def rows(self, segments: Sequence[Segment]) -> list[list[float]]:
        lines = list(map(_line, segments))
        if new := [line for line in dict.fromkeys(lines) if line not in self._scores]:
            self._scores.update(zip(new, self._ask(new), strict=True))
        return [[self._scores[line], 1] for line in lines]

    @staticmethod
    def score(totals: Any) -> Any:
        return ratio(totals[0], totals[1])

    def _ask(self, lines: Sequence[str]) -> list[float]:
        import asyncio

        from mt_eval_engines.process import run

        words, text = self._invocation.words, "".join(f"{line}\n" for line in lines)
        output, problem, said, _ = asyncio.run(run(words, text, self._folder, self._seconds))
        answers = list(filter(str.strip, output.split("\n")))
        if not problem and len(answers) != len(lines):
            problem = f"wrote {counted(len(answers), 'line')} for {len(lines):,}"
        if problem:
            raise RuntimeError(f"{Path(words[0]).name} {problem}" + (f": {said}" if said else ""))
        return [self._read(answer, number) for number, answer in enumerate(answers, 1)]

    def _read(self, answer: str, number: int) -> float:
        try:
            value = json.loads(answer)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict):
            self._own_signature = tidy(str(value.get("signature", self._own_signature)))[:200]
            value = value.get("score")
        if type(value) not in (int, float) or not math.isfinite(value):
            raise ValueError(
                f'line {number} of its output is neither a number nor {{"score": NUMBER}}: '
                f"{answer[:60]}"
            )
        return float(value)


def _line(segment: Segment) -> str:
    texts = {"source": segment.source, "predicted": segment.predicted}
    return json.dumps(
        texts | {"reference": segment.references[0], "references": segment.references}
    )
