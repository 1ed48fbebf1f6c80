"""One value of a request: an app's string, or Markdown."""

from collections.abc import Mapping

from mt_eval_champollion_export.serving.memory import Outcome
from mt_eval_harness.documents import Passage, split_markdown


class Value:
    def __init__(self, text: str, is_markdown: bool) -> None:
        self._document = split_markdown(text, keep_lines=False) if is_markdown else None
        self.passages = self._document.passages if self._document else [Passage(text)]

    def translated(self, done: Mapping[Passage, Outcome]) -> str:
        """Raises ValueError, with the reason, if any part of it failed."""
        outcomes = [done[passage] for passage in self.passages]
        if failed := next((outcome for outcome in outcomes if outcome.error), None):
            raise ValueError(failed.error)
        if self._document is None:
            return outcomes[0].text
        for position, outcome in enumerate(outcomes):
            self._document.put(position, outcome.text)
        return str(self._document.content())
