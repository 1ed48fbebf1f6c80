"""Finding the review of some runs, so that no one has to name it."""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, read_json, user_folder, write_text
from mt_eval_harness.logs import Head
from mt_eval_review import store, withholding
from mt_eval_review.plan import PLAN, Plan

_FORMAT = "mt-eval-review-place/1"
_KEY = "speaker_meaning"
_DEEPEST, _MOST_FOLDERS = 3, 3000


@attrs.frozen
class _Review:
    folder: Path
    plan: Plan
    ratings: int
    changed: int
    """When it was last answered, or withdrawn from."""

    def has(self, log: Head) -> bool:
        return any(run.run_id == log.run_id for run in self.plan.runs)

    def scored(self, log: Head) -> bool:
        return f"|review:{self.plan.id}|" in log.signatures.get(_KEY, "")


def remember(folder: Path) -> None:
    """For a review that is far from its logs. One that is near them is found anyway."""
    place = str(folder.resolve())
    note = user_folder() / "reviews" / f"{hash_value(place)[:16]}.json"
    with contextlib.suppress(InputError, OSError):
        if (folder / PLAN).is_file() and not note.exists():
            note.parent.mkdir(parents=True, exist_ok=True)
            write_text(note, json.dumps({"format": _FORMAT, "folder": place}))


def find(logs: Sequence[Head]) -> list[dict[str, Any] | None]:
    """For each log, the review by which it is judged. Runs on one corpus share theirs."""
    on_corpus = defaultdict(list)
    for log in logs:
        on_corpus[log.corpus.hash].append(log)
    plans = _plans(logs)
    reviews = {corpus: _reviews_of(own, plans) for corpus, own in on_corpus.items()}
    return [_answer(log, reviews[log.corpus.hash]) for log in logs]


def _answer(log: Head, reviews: Sequence[_Review]) -> dict[str, Any] | None:
    """None also for a report whose own review is elsewhere: it keeps the ratings that it has."""
    is_away = _KEY in log.signatures and not any(review.scored(log) for review in reviews)
    if not reviews or (is_away and not (reviews[0].has(log) and reviews[0].ratings)):
        return None
    first, *others = reviews
    caveats = [
        f"The ratings are those of the review {first.folder.name}. The review {other.folder.name} "
        "has others: see `mt-eval review results`."
        for other in others
        if other.ratings
    ]
    return {"options": {"review": first.folder}, "caveats": caveats}


def _reviews_of(logs: Sequence[Head], plans: Mapping[Path, tuple[int, Plan]]) -> list[_Review]:
    """Best first: the one that has ratings for most of these runs."""
    ids, sources = {log.run_id for log in logs}, logs[0].corpus.source_hash
    copies = defaultdict(list)
    for folder, (distance, plan) in plans.items():
        if plan.sources_hash == sources or any(run.run_id in ids for run in plan.runs):
            copies[plan.id].append((distance, _opened(folder, plan)))
    # A backup must not bring back what has since been withdrawn.
    reviews = [min(own, key=lambda c: (c[0], -c[1].changed))[1] for own in copies.values()]
    named = set(filter(None, map(_named, logs)))

    def worth(review: _Review) -> tuple[object, ...]:
        covered = sum(map(review.has, logs))
        return bool(review.ratings and covered), covered, review.folder in named, review.ratings

    reviews.sort(key=worth, reverse=True)
    return [r for n, r in enumerate(reviews) if n == 0 or any(map(r.has, logs))]


def _opened(folder: Path, plan: Plan) -> _Review:
    with store.opened(folder) as opened:
        withholding.pass_on(folder, plan, opened)
        answers = opened.answers()
        times = [*(a.at for a in answers), *(r.withdrawn_at for r in opened.reviewers())]
    ratings = sum(a.question == "meaning" and a.value is not None for a in answers)
    return _Review(folder, plan, ratings, max(times, default=0))


def _plans(logs: Sequence[Head]) -> dict[Path, tuple[int, Plan]]:
    """Every review at hand, with 0 if it is in the logs' project, and 1 if it is elsewhere."""
    roots = dict.fromkeys([*map(_project, logs), Path.cwd()])
    near = [*filter(None, map(_named, logs)), *(f for root in roots for f in _folders_in(root))]
    found = {}
    for distance, folders in enumerate([near, _remembered()]):
        for folder in folders:
            with contextlib.suppress(InputError, OSError):  # another program's review.json
                if (folder / store.FILE).is_file() and folder.resolve() not in found:
                    found[folder.resolve()] = distance, Plan.read(folder)
    return found


def _project(log: Head) -> Path:
    """Where the run was made, if its log has not moved."""
    beside = Path(log.log_path or "").parent
    return Path(beside, log.config.working_folder).resolve()


def _named(log: Head) -> Path | None:
    given = log.config.options.get(_KEY, {}).get("review")
    return (_project(log) / given).resolve() if given else None


def _folders_in(root: Path) -> Iterator[Path]:
    """The nearest first."""
    level, left = [root], _MOST_FOLDERS
    for _ in range(_DEEPEST):
        yield from level
        level = list(islice((inner for folder in level for inner in _subfolders(folder)), left))
        left -= len(level)
    yield from level


def _subfolders(folder: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        yield from (Path(e.path) for e in entries if e.is_dir() and not e.name.startswith("."))


def _remembered() -> Iterator[Path]:
    for note in sorted((user_folder() / "reviews").glob("*.json")):
        with contextlib.suppress(InputError, KeyError, TypeError):
            if (stored := read_json(note))["format"] == _FORMAT:
                yield Path(stored["folder"])
