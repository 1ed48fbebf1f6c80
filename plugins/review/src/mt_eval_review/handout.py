"""All that one reviewer is given. Nothing in it tells which run wrote what."""

from collections.abc import Mapping
from typing import Any, Self

import attrs

from mt_eval_review import messages
from mt_eval_review.plan import Plan
from mt_eval_review.store import Reviewer, Store
from mt_eval_review.wording import with_language


@attrs.frozen
class Screen:
    number: int
    source: str
    reference: str | None
    outputs: list[tuple[str, str]]
    """Each one's code and text."""


@attrs.frozen(kw_only=True)
class Handout:
    name: str
    words: Mapping[str, Any]
    source_side: Mapping[str, str]
    target_side: Mapping[str, str]
    letters: list[str]
    screens: list[Screen]
    work: Mapping[str, Any]
    """Their answers so far, as a message."""
    made: int

    @classmethod
    def of(cls, store: Store, plan: Plan, reviewer: Reviewer, words: Mapping[str, Any]) -> Self:
        return cls(
            name=reviewer.name,
            words=with_language(words, plan.target_name, plan.target_side["lang"]),
            source_side=plan.source_side,
            target_side=plan.target_side,
            letters=plan.letters,
            screens=[_screen(plan, reviewer, n) for n in screens_for(store, plan, reviewer)],
            work=messages.work_of(store, plan, reviewer),
            made=store.clock(reviewer),
        )


def screens_for(store: Store, plan: Plan, reviewer: Reviewer) -> list[int]:
    """An entry that should not be shared is shown only to whoever marked it so."""
    own = {a.screen for a in store.answers(reviewer) if a.question == "private" and a.value}
    hidden = {plan.screens[screen] for screen in store.private_screens()}
    return [n for n, item in enumerate(plan.screens) if item not in hidden or n in own]


def _screen(plan: Plan, reviewer: Reviewer, number: int) -> Screen:
    item, codes = plan.item_on(number), plan.shuffled(reviewer.id, number)
    return Screen(
        number,
        item.source,
        item.references[0] if plan.shows_reference else None,
        [(code, item.outputs[output].text) for code, output in codes.items()],
    )
