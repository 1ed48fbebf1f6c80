"""Entries that a speaker said should not be shared, which are local-only from then on."""

from pathlib import Path

from mt_eval_harness.corpus import Entry
from mt_eval_harness.marking import withhold
from mt_eval_review.plan import Plan
from mt_eval_review.store import Store


def pass_on(folder: Path, plan: Plan, opened: Store) -> None:
    items = map(plan.item_on, opened.private_screens())
    withhold(folder, [Entry(item.id, item.source, tuple(item.references)) for item in items])
