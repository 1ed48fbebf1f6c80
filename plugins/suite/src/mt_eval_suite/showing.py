"""The table of some logs, in the form that the flags ask for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mt_eval_harness import comparison
from mt_eval_harness.files import expanded
from mt_eval_harness.terminal import echo, echo_json, stdout_to_stderr, warn
from mt_eval_suite import paper, plotting, tables


class Showing:
    """Making one checks the flags, so that no suite runs only to fail at its end."""

    def __init__(self, metric: str | None, style: str, as_json: bool, plot: Path | None) -> None:
        self.metrics = list(dict.fromkeys((metric or "").replace(",", " ").split()))
        self.as_json, self._style, self._plot = as_json, style, plot and expanded(plot)
        if self._plot:
            plotting.check(self._plot)

    def show(
        self, logs: Sequence[str | Path], corpora: Iterable[str] = (), systems: Iterable[str] = ()
    ) -> None:
        is_for_paper = self._style in ("markdown", "latex")
        per_corpus = bool(is_for_paper or self.as_json or self._plot)
        keys: list[str | None] = [*self.metrics] or [None]
        with stdout_to_stderr():
            results = [
                comparison.table(logs, key, corpora=corpora, systems=systems, per_corpus=per_corpus)
                for key in keys
            ]
        if self.as_json:
            echo_json(results[0] | ({"tables": results} if results[1:] else {}))
        elif is_for_paper:
            echo(paper.render(results, self._style))
        elif self._style == "csv":
            echo(tables.as_csv(results))
        else:
            echo("\n\n".join(map(tables.as_text, results)))
        for note in dict.fromkeys(note for result in results for note in result["notes"]):
            warn(note)
        if self._plot:
            plotting.draw(results, self._plot)
            echo(f"Plot: {self._plot}", err=True)
