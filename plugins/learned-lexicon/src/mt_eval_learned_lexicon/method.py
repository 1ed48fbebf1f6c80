"""The statistical model as a method."""

from typing import Any, Self

from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError


class LearnedLexicon:
    """Word and phrase alignment, trained in seconds on --train or the corpus's companion."""

    sends_to = ()
    uses_hints = ("term", "feedback")

    def __init__(self, context: Context) -> None:
        pairs = context.training_pairs()
        self._pairs = tuple((pair.source, text) for pair in pairs for text in pair.references)
        self._trained: dict[object, Any] = context.shared.setdefault(__name__, {})

    async def __aenter__(self) -> Self:
        from mt_eval_learned_lexicon.model import Model

        if self._pairs not in self._trained:
            try:
                self._trained[self._pairs] = Model.train(self._pairs)
            except ValueError as error:
                raise InputError(f"Nothing can be learnt from --train: {error}.") from error
        self._model: Model = self._trained[self._pairs]
        return self

    async def __aexit__(self, *_: object) -> None:
        return None

    async def translate(
        self, entries: list[dict[str, Any]], config: object
    ) -> list[dict[str, Any]]:
        return [
            {
                "id": e["id"],
                "predicted": self._model.translate(e["source"], e.get("hints", ())),
                "usage": {"cost_usd": 0},
            }
            for e in entries
        ]
