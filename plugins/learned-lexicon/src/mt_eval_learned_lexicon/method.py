"""The statistical model as a method."""

from typing import TYPE_CHECKING, Any, Self

from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded

if TYPE_CHECKING:
    from mt_eval_learned_lexicon.training import Learnt


# From here on, a second process pays for its start.
_MANY_PAIRS, _MANY_SENTENCES = 1500, 325


class LearnedLexicon:
    """Word and phrase alignment, trained in seconds on --train or the corpus's companion."""

    sends_to = ()
    uses_hints = ("term", "feedback")

    def __init__(self, context: Context) -> None:
        pairs = context.training_pairs()
        self._pairs = tuple((pair.source, text) for pair in pairs for text in pair.references)
        self._context = context
        self._trained: dict[object, Any] = context.shared.setdefault(__name__, {})
        self._translated = 0

    async def __aenter__(self) -> Self:
        from mt_eval_learned_lexicon.helper import Helper
        from mt_eval_learned_lexicon.model import Model

        self._helper: Helper = self._context.shared.setdefault(Helper.__module__, Helper())
        if self._pairs not in self._trained:
            self._helper.load(learnt := self._learnt(), self._pairs)
            self._trained[self._pairs] = Model(learnt, self._pairs)
        self._model: Model = self._trained[self._pairs]
        return self

    def _learnt(self) -> "Learnt":
        from mt_eval_learned_lexicon.cache import StoredModel
        from mt_eval_learned_lexicon.training import learn

        config = self._context.config
        stored = StoredModel(expanded(config.cache_dir), self._pairs, self._context.sharing)
        if config.cache and (learnt := stored.read()):
            return learnt
        if len(self._pairs) >= _MANY_PAIRS:
            self._helper.start()
        try:
            learnt = learn(self._pairs)
        except ValueError as error:
            raise InputError(f"Nothing can be learnt from --train: {error}.") from error
        if config.cache:
            stored.write(learnt)
        return learnt

    async def __aexit__(self, *_: object) -> None:
        return None

    async def translate(
        self, entries: list[dict[str, Any]], config: object
    ) -> list[dict[str, Any]]:
        self._translated += len(entries)
        if self._translated >= _MANY_SENTENCES:
            self._helper.start()
        requests = [(entry["source"], entry.get("hints", ())) for entry in entries]
        answers = self._helper.answers(self._model, requests)
        return [
            {
                "id": entry["id"],
                "predicted": text,
                "usage": {"cost_usd": 0},
                "metadata": {"doubts": doubts} if doubts else {},
            }
            for entry, (text, doubts) in zip(entries, answers, strict=True)
        ]
