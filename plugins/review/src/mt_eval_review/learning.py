"""A review's corrections, for a memory. A withdrawal from the review reaches that memory too."""

import json
from collections import defaultdict
from pathlib import Path

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, structure, write_text
from mt_eval_harness.memory import Approval, Contribution, learn
from mt_eval_harness.text import counted, tidy
from mt_eval_review import store
from mt_eval_review.corrections import corrections_in
from mt_eval_review.plan import CORPUS, Plan, seen_from

_FILE, _FORMAT = "memories.json", "mt-eval-review-memories/1"


def contributions_of(folder: Path, memory: Path) -> list[Contribution]:
    found = _contributions(folder)
    places = dict.fromkeys([*_memories(folder), seen_from(folder, memory)])
    write_text(folder / _FILE, json.dumps({"format": _FORMAT, "memories": list(places)}) + "\n")
    return found


def pass_withdrawals_on(folder: Path) -> list[str]:
    """To each memory that has learnt from this review. Gives what to tell the user."""
    paths = [path for place in _memories(folder) if (path := (folder / place).resolve()).exists()]
    found = _contributions(folder) if paths else []
    withdrawals = [attrs.evolve(own, approvals=()) for own in found if own.withdrawn]
    said = []
    for path in paths if withdrawals else ():
        try:
            if removed := sum(own.removed for own in learn(path, withdrawals)[1]):
                said.append(f"Removed {counted(removed, 'row')} of theirs from {path}.")
        except InputError as error:
            said.append(f"{error} Then give this review's folder to `mt-eval learn` again.")
    return said


def _memories(folder: Path) -> list[str]:
    stored = read_json(folder / _FILE) if (folder / _FILE).exists() else {"memories": []}
    return structure(stored, _Memories, folder / _FILE, "Delete the file.").memories


@attrs.frozen
class _Memories:
    memories: list[str]


def _contributions(folder: Path) -> list[Contribution]:
    plan = Plan.read(folder)
    about, terms = read_json(folder / CORPUS)["dataset"], plan.terms(folder)
    with store.opened(folder) as opened:
        reviewers, found = opened.reviewers(), corrections_in(opened, plan)
        private = plan.sources_on(opened.private_screens())
    approvals, left = defaultdict(list), defaultdict(list)
    for item in sorted(plan.items, key=lambda item: item.position):
        for own in found[item.position]:
            place, who = f"id {item.id}", own.reviewer.id
            if tidy(item.source) in private:
                left[who].append(("that should not be shared", place))
            elif own.is_other_dialect:
                left[who].append(('marked "not my dialect"', place))
            else:
                approvals[who].append(
                    Approval(place=place, source=item.source, text=own.text, at=own.at)
                )
    return [
        Contribution(
            file=str(folder),
            origin=f"review {plan.id}",
            by=own.name,
            may_train=None if own.allows_training is None else bool(own.allows_training),
            may_credit=None if own.wants_credit is None else bool(own.wants_credit),
            consent_place=f"the answers of {own.name}",
            approvals=approvals[own.id],
            left=left[own.id],
            withdrawn=own.withdrawn_at,
            withdraws_all=False,
            languages=(about.get("source_language"), about.get("target_language")),
            sharing=terms,
        )
        for own in reviewers
    ]
