"""The scores that count, on one scale."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import attrs

from mt_eval_harness.files import hash_value
from mt_eval_review.plan import Plan
from mt_eval_review.store import SCALE, SCORES, Answer


class Rating(NamedTuple):
    reviewer: str
    screen: int
    item: int
    output: int
    value: float


@attrs.frozen
class Ratings:
    """Those on a screen that their reviewer marked "not my dialect" are left out."""

    of: Mapping[str, list[Rating]]
    """By question, in the order of reviewers and screens."""
    scale: tuple[float, float]
    is_mixed: bool
    """Whether they were given on several scales, and so were all put on that of the page."""

    @classmethod
    def among(cls, answers: Iterable[Answer], plan: Plan) -> Self:
        given = [answer for answer in answers if answer.value is not None]
        foreign = {(a.reviewer, a.screen) for a in given if a.question == "not_my_dialect"}
        scores = [
            a for a in given if a.question in SCORES and (a.reviewer, a.screen) not in foreign
        ]
        scales = {(answer.low, answer.high) for answer in scores}
        low, high = min(scales) if len(scales) == 1 else SCALE

        def rating(a: Answer) -> Rating:
            value = a.value
            if (a.low, a.high) != (low, high):
                value = low + (value - a.low) / (a.high - a.low) * (high - low)
            return Rating(a.reviewer, a.screen, plan.screens[a.screen], a.output, value)

        by_question = {q: [rating(a) for a in scores if a.question == q] for q in SCORES}
        return cls(by_question, (low, high), len(scales) > 1)

    def hash(self, question: str) -> str:
        return hash_value([self.scale, self.of[question]])
