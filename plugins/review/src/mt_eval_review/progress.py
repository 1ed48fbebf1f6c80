"""How far a reviewer has come."""

from typing import Self

import attrs

from mt_eval_review.handout import screens_for
from mt_eval_review.plan import Plan
from mt_eval_review.store import Reviewer, Store


@attrs.frozen
class Progress:
    """In screens, so an entry that is repeated counts twice."""

    name: str
    answered: int
    skipped: int
    total: int
    has_withdrawn: bool

    @classmethod
    def of(cls, store: Store, plan: Plan, reviewer: Reviewer) -> Self:
        screens = set(screens_for(store, plan, reviewer))
        given = [a for a in store.answers(reviewer) if a.value is not None and a.screen in screens]
        answered = {answer.screen for answer in given if answer.question != "skipped"}
        skipped = {answer.screen for answer in given} - answered
        return cls(reviewer.name, len(answered), len(skipped), len(screens), reviewer.has_withdrawn)

    @property
    def summary(self) -> str:
        skipped = f", {self.skipped:,} skipped" if self.skipped else ""
        return "withdrew" if self.has_withdrawn else f"{self.answered:,} of {self.total:,}{skipped}"

    def __str__(self) -> str:
        return f"{self.name}: {self.summary}"
