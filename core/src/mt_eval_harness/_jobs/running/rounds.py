"""The rounds of a run: one, or with --folds one for each fold, with a pipeline of its own."""

from mt_eval_harness._corpora.selection import Selection
from mt_eval_harness._corpora.training import OWN_ROLE
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.training import Folds
from mt_eval_harness.errors import InputError

Fold = frozenset[int] | None
"""The positions that a round translates. None is all of them."""


class Rounds:
    """Made before the pipeline, which is then built for the first round."""

    def __init__(self, builder: Builder, selection: Selection) -> None:
        self._builder, self._own = builder, None
        self._learners: set[str] = set()
        wanted = [fold for fold in selection.folds if not fold.isdisjoint(selection.chosen)]
        self.folds: list[Fold] = [*wanted] or [None]
        if wanted:
            self._own = builder.resources.folds = Folds(selection.corpus, len(selection.folds))
            self.turn_to(wanted[0])

    def turn_to(self, fold: Fold) -> None:
        if self._own:
            self._own.hold_out(fold or ())

    def check_learners(self) -> None:
        """Once a round's pipeline is open."""
        now = self._own.learners if self._own else set()
        if stale := sorted(self._learners - now):
            raise InputError(
                f"{stale[0]} did not ask for its training pairs again, so it would use a model "
                "that has seen this fold. Call context.training_pairs() in each new instance."
            )
        self._learners = set(now)

    def warn_if_unused(self) -> None:
        if self._own and OWN_ROLE not in self._builder.resources.ledger.by_role:
            self._builder.warnings.add(
                "unused", "Nothing in this run asks for training text, so --folds trains nothing."
            )
