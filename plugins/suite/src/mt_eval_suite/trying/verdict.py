"""Which recipe to use, and what each would cost."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness import comparison
from mt_eval_harness.logs import RunLog
from mt_eval_harness.terminal import figure, money, table, wrapped
from mt_eval_suite.trying.choices import name_of
from mt_eval_suite.trying.planning import stays_here

Data = Mapping[str, Any]

_FLATTERED = (
    "The best of several tries is a little flattered by luck, so expect it to score slightly lower "
    "on new sentences."
)


class Verdict:
    """`logs` are complete, and from the cheapest recipe up."""

    def __init__(self, logs: Sequence[RunLog]) -> None:
        self.result = result = comparison.compare(logs)
        self._logs = {log.run_id: log for log in logs}
        self._runs = sorted(result["runs"], key=lambda run: result["order"].index(run["run_id"]))
        able = [run for run in self._runs if not run["cannot_win"]] or self._runs
        key = result["ranked_by"]
        equal = [run for run in able if run["scores"][key] == able[0]["scores"][key]]
        self._first = min(equal, key=self._expense)
        self._able = able

    @property
    def chosen(self) -> RunLog:
        return self._logs[self._first["run_id"]]

    def price(self, run: Data) -> float | None:
        """For 1,000 sentences like the corpus's, whether or not a cache has answered."""
        log = self._logs[run["run_id"]]
        if log.totals.cost_usd is not None:
            return 1000 * log.totals.cost_usd / len(log.entries)
        return 0 if stays_here(layer.sends_to for layer in log.pipeline) else None

    def _expense(self, run: Data) -> tuple[bool, float, bool, int]:
        """At one price, a recipe that reads the dictionary gains as that grows."""
        price, log = self.price(run), self._logs[run["run_id"]]
        has_dictionary = any(own.role == "dictionary" for own in log.pipeline_resources)
        return price is None, price or 0, not has_dictionary, len(log.pipeline)

    @property
    def cheaper(self) -> list[Data]:
        """The runs that cost less than the chosen one, and are not clearly behind it."""
        first, key = self._first, self.result["ranked_by"]
        level = {
            run_id
            for pair in self.result["pairs"]
            if pair["metric"] == key and not pair["significant"]
            if first["run_id"] in (ids := (pair["a"], pair["b"]))
            for run_id in ids
        }
        runs = [run for run in self._able if run["run_id"] in level]
        return [run for run in runs if self._expense(run)[:2] < self._expense(first)[:2]]

    def as_json(self, config: Path) -> dict[str, Any]:
        return {
            **self.result,
            "chosen": self.chosen.run_id,
            "log_path": self.chosen.log_path,
            "config": str(config),
            "usd_per_1000": {run["run_id"]: self.price(run) for run in self._runs},
            "cheaper": [run["run_id"] for run in self.cheaper],
        }

    def as_text(self, config: Path) -> str:
        sentences = [self.result["answer"], *self.result["caveats"]]
        sentences += [
            f"{self._name(run)} is cheaper ({self._price(run)} for 1,000 sentences), and is not "
            "clearly behind."
            for run in self.cheaper
        ]
        sentences += [_FLATTERED] if len(self._able) > 1 else []
        return "\n\n".join(
            [
                self._table(),
                *(wrapped(sentence, "", "") for sentence in sentences),
                f"Saved {name_of(self.chosen)} as {config}. To translate a file with it:\n"
                f"  mt-eval translate --config {shlex.quote(str(config))} FILE",
            ]
        )

    def _table(self) -> str:
        metrics = self.result["metrics"]
        keys = [
            k for k in dict.fromkeys([self.result["ranked_by"], "chrf_plus_plus"]) if k in metrics
        ]
        rows = [
            [
                "–".join(map(str, dict.fromkeys(run["ranks"][keys[0]]))),
                self._name(run),
                *(figure(run["scores"][key], metrics[key]["scale"]) for key in keys),
                self._price(run),
            ]
            for run in self._runs
        ]
        labels = [metrics[key]["label"] for key in keys]
        return table(rows, ["Rank", "Recipe", *labels, "1,000 sentences"])

    def _name(self, run: Data) -> str:
        return name_of(self._logs[run["run_id"]])

    def _price(self, run: Data) -> str:
        return "free" if self.price(run) == 0 else money(self.price(run))
