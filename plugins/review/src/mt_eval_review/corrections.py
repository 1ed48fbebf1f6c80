"""The corpus again, with the reviewers' corrections as further references."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, read_json, write_text
from mt_eval_harness.sharing import check_writable, strictest
from mt_eval_harness.text import counted, tidy
from mt_eval_review import store
from mt_eval_review.plan import CORPUS, Plan

_BARRED = "not_for_training"


@attrs.frozen
class Correction:
    text: str
    reviewer: store.Reviewer
    post_edit_of: list[str]
    """The names of the runs whose output it corrects; none for a reviewer's own translation."""
    is_other_dialect: bool
    at: int

    def record(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "credit": self.reviewer.name if self.reviewer.wants_credit else None,
            "may_train": bool(self.reviewer.allows_training),
            "post_edit_of": self.post_edit_of,
            **({"other_dialect": True} if self.is_other_dialect else {}),
        }


@attrs.frozen
class Written:
    entries: int
    omitted: int
    corrections: list[Correction]

    @property
    def post_edits(self) -> Counter[str]:
        return Counter(name for own in self.corrections for name in own.post_edit_of)


def write(folder: Path, path: Path, allow_local_only: bool) -> Written:
    plan = Plan.read(folder)
    _check_destination(path, plan)
    terms, corpus = plan.terms(folder), read_json(folder / CORPUS)
    check_writable(terms, path, allow_local_only)
    if len(corpus["entries"]) != plan.size:
        raise InputError(f"{folder / CORPUS} was changed. Restore the file from a copy.")
    with store.opened(folder) as opened:
        found = corrections_in(opened, plan)
        private = plan.sources_on(opened.private_screens())
    entries, added = [], []
    for position, entry in enumerate(corpus["entries"]):
        if tidy(entry["source"]) not in private:
            entries.append(_with(entry, found[position]) if found[position] else entry)
            added += found[position]
    if not all(own.reviewer.allows_training for own in added):
        terms = strictest([terms, "no-training"])
    about = corpus["dataset"] | {"id": f"{plan.corpus}-corrected", "sharing": terms}
    if added:
        about["credit"] = f"{about.get('credit', '')} {_credit(added)}".strip()
    document = {"review": plan.id, "dataset": about, "entries": entries}
    document["written"] = hash_value(document)[:16]
    write_text(path, json.dumps(document, ensure_ascii=False, indent=1) + "\n")
    return Written(len(entries), plan.size - len(entries), added)


def _check_destination(path: Path, plan: Plan) -> None:
    if path.suffix.lower() != ".json":
        raise InputError(f"The corpus is written as JSON. Give -o {path.stem}.json.")
    if path.exists() and not _is_as_written(path, plan):
        raise InputError(f"{path} exists, and is not as this review wrote it. Choose another name.")


def _is_as_written(path: Path, plan: Plan) -> bool:
    try:
        document = read_json(path)
        stated = document.pop("written")
        return bool(document["review"] == plan.id and stated == hash_value(document)[:16])
    except (InputError, AttributeError, KeyError, TypeError):
        return False


def corrections_in(opened: store.Store, plan: Plan) -> dict[int, list[Correction]]:
    """By the entries' positions, the latest last. One that is given again counts once."""
    reviewers, answers = {own.id: own for own in opened.reviewers()}, opened.answers()
    marked = (a for a in answers if a.question == "not_my_dialect" and a.value)
    foreign = {(a.reviewer, plan.screens[a.screen]) for a in marked}
    texts = sorted((a for a in answers if a.question == "text" and a.value), key=lambda a: a.at)
    distinct = {(plan.screens[a.screen], a.reviewer, a.output, tidy(a.value)): a for a in texts}
    found = defaultdict(list)
    for (number, reviewer, output, _), answer in distinct.items():
        item = plan.items[number]
        runs = [] if output == store.WHOLE else item.outputs[output].runs
        names = [plan.runs[run].name for run in runs]
        is_foreign = (reviewer, number) in foreign
        found[item.position].append(
            Correction(answer.value, reviewers[reviewer], names, is_foreign, answer.at)
        )
    return found


def _with(entry: Mapping[str, Any], corrections: Sequence[Correction]) -> dict[str, Any]:
    """A text that two reviewers wrote may be trained on only if both allow it.

    One in another dialect is recorded, and is no reference.
    """
    known = set(map(tidy, entry["reference"]))
    new = [own for own in corrections if not (own.is_other_dialect or tidy(own.text) in known)]
    texts = {tidy(own.text): own.text for own in new}
    barred = [texts[tidy(own.text)] for own in new if not own.reviewer.allows_training]
    if earlier := entry.get(_BARRED):
        barred = [*(earlier if isinstance(earlier, list) else entry["reference"]), *barred]
    records = entry.get("corrections") or []
    records = records if isinstance(records, list) else [records]
    return {
        **entry,
        "reference": [*entry["reference"], *texts.values()],
        "corrections": [*records, *(own.record() for own in corrections)],
        **({_BARRED: list(dict.fromkeys(map(str, barred)))} if barred else {}),
    }


def _credit(corrections: Sequence[Correction]) -> str:
    reviewers = {own.reviewer for own in corrections}
    names = sorted(reviewer.name for reviewer in reviewers if reviewer.wants_credit)
    if unnamed := len(reviewers) - len(names):
        names.append(counted(unnamed, "unnamed reviewer"))
    return f"Corrections by {', '.join(names)}."
