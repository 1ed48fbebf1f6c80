"""The guard around the base method, where every attempt at an entry passes and so is counted."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.guard import Entries, Guard
from mt_eval_harness._engine.tally import TALLY, Tally
from mt_eval_harness._log.model import NO_USAGE, Result, Usage
from mt_eval_harness.config import RunConfig

MUST_BE_FREE = "mt_eval.must_be_free"
"""A key of `Session.shared`."""


class Meter(Guard):
    def __init__(
        self,
        name: str,
        wrapped: Any,
        builder: Builder,
        stop: Callable[[str], None],
        uses_hints: Collection[str],
    ) -> None:
        super().__init__(name, wrapped, builder, stop)
        self._uses_hints = uses_hints
        self.calls = 0
        self.last_error: dict[str, str | None] = {}
        self.usage: dict[str, Usage] = {}

    async def results(self, entries: Entries, config: RunConfig) -> list[Result]:
        tally = TALLY.get(Tally())
        if entries:
            self.calls += 1
            tally.calls += 1
        results = await super().results(entries, config)
        for result in results:
            key = str(result.id)
            self.last_error[key] = result.error
            self.add_usage(key, result.usage)
            if key not in tally.ids:
                tally.other_usage.append(result.usage)
            if result.usage.cost_usd and self._builder.session.shared.get(MUST_BE_FREE):
                self._stop(f"{self.name} costs money and takes no cap, so the cap cannot be kept.")
        return results

    def add_usage(self, key: str, usage: Usage) -> None:
        self.usage[key] = Usage.total([self.usage[key], usage]) if key in self.usage else usage

    def release(self, id_: object) -> Usage:
        """What all attempts at an entry used. It is then forgotten, as a server runs for long."""
        self.last_error.pop(str(id_), None)
        return self.usage.pop(str(id_), NO_USAGE)

    def _fresh(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        fresh = super()._fresh(entry)
        kinds = dict.fromkeys(hint.kind for hint in fresh["hints"])
        for kind in kinds:
            # A draft that comes with feedback only shows what the feedback is about.
            if kind not in self._uses_hints and not (kind == "draft" and "feedback" in kinds):
                self._builder.warnings.add(
                    "hints-ignored",
                    f"A stage sent '{kind}' hints, but {self.name} does not list them in "
                    "`uses_hints`, so it probably ignored them.",
                )
        if not fresh["hints"] and not self._uses_hints:
            del fresh["hints"]
        return fresh
