"""Ratings that were collected elsewhere, in a table."""

import re
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted, short_list, tidy
from mt_eval_review.cells import correction_in, score_in, text_in
from mt_eval_review.messages import checked_text
from mt_eval_review.plan import Plan
from mt_eval_review.store import SCALE, SCORES, Answer, Reviewer, Store

NEEDED = "reviewer", "id", "run", "meaning"
COLUMNS = *NEEDED, "fluency", "correction", "source"


_MISSING = "nan", "None", "null", "<NA>"


class Collected:
    def __init__(self, table: Table, plan: Plan, scale: tuple[float, float]) -> None:
        if missing := [name for name in NEEDED if name not in table.columns]:
            raise InputError(
                f"{table.path} has no column {short_list(missing)}. A table of ratings needs a "
                f"header with {', '.join(NEEDED)}. It may also have fluency and correction."
            )
        self._table, self._plan, self._scale = table, plan, scale
        self._items = {tidy(str(item.id)): n for n, item in enumerate(plan.items)}
        self._sources = {tidy(item.source): item.id for item in plan.items}

    def receive(self, store: Store, warn: Callable[[str], None]) -> list[Reviewer]:
        """Runs with one output share the mean of theirs."""
        path = self._table.path
        reviewers: dict[str, Reviewer] = {}
        given: dict[tuple[Reviewer, int, int, str], dict[int, Any]] = defaultdict(dict)
        unrated, places = 0, dict[tuple[object, ...], str]()
        for row in self._table.rows:
            where = f"{path}, {row.place}"
            values: dict[str, Any] = {q: score_in(row, q, self._scale, where) for q in SCORES}
            text = correction_in(row, where)  # a program wrote this table, and no speaker
            values["text"] = checked_text("" if text in _MISSING else text, where)
            if not (values := {q: value for q, value in values.items() if value is not None}):
                unrated += 1
                continue
            item, run = self._item(row, where), self._run(row, where)
            if (name := text_in(row, "reviewer", where)) not in reviewers:
                reviewers[name] = _added(store, name, where)
            about = reviewers[name], item, self._plan.items[item].output_of(run)
            for question, value in values.items():
                if (first := places.setdefault((*about, run, question), row.place)) != row.place:
                    raise InputError(
                        f"{path}: {first} and {row.place} are both {name}'s answer about one "
                        "output. If one is for quality control, such as a spoilt copy, take it "
                        "out. Otherwise keep the one that is to count."
                    )
                given[*about, question][run] = value
        if not given:
            raise InputError(f"{path} holds no rating. Check that it is the right file.")
        if unrated:
            warn(f"{path}: passed over {counted(unrated, 'row')} with no rating.")
        times = {reviewer: store.clock(reviewer) for reviewer in reviewers.values()}
        answers = [self._answer(*key, own, times[key[0]]) for key, own in given.items()]
        self._check_scale(answers, warn)
        gone = {reviewer.id for reviewer in times if reviewer.has_withdrawn}
        store.record(answer for answer in answers if answer.reviewer not in gone)
        return list(times)

    def _answer(
        self, who: Reviewer, item: int, output: int, question: str, by_run: dict[int, Any], at: int
    ) -> Answer:
        values = list(by_run.values())
        value = fmean(values) if question in SCORES else values[-1]
        screen = self._plan.first_screens[item]
        return Answer(who.id, screen, output, question, value, at, *self._scale)

    def _check_scale(self, answers: list[Answer], warn: Callable[[str], None]) -> None:
        scores = [answer.value for answer in answers if answer.question in SCORES]
        if scores and self._scale[1] > 2 * SCALE[1] and max(scores) <= SCALE[1]:
            warn(
                f"{self._table.path} has no score above {SCALE[1]:g}. If its scale does not reach "
                f"{self._scale[1]:g}, import it again with the right --scale."
            )

    def _item(self, row: Row, where: str) -> int:
        id_ = tidy(text_in(row, "id", where))
        number = self._items.get(id_, self._items.get(re.sub(r"(?<=\d)[.,]0$", "", id_)))
        if number is None:
            raise InputError(
                f"{where}: this review has no entry with the id {id_!r:.40}. It drew "
                f"{len(self._items):,} of {self._plan.size:,}, and `review create --entries` can "
                "draw all. Ids count from 0 unless the corpus has its own."
            )
        source = tidy(text_in(row, "source", where))
        if source != tidy(self._plan.items[number].source) and source in self._sources:
            raise InputError(
                f"{where} has the id {id_}, but the source of the entry {self._sources[source]}. "
                "Correct the ids. They count from 0 unless the corpus has its own."
            )
        return number

    def _run(self, row: Row, where: str) -> int:
        name, runs = tidy(text_in(row, "run", where)), self._plan.runs
        for key in "run_id", "condition", "name":
            own = [tidy(getattr(run, key)) for run in runs]
            found = [n for n, text in enumerate(own) if text.casefold() == name.casefold()]
            found = [n for n in found if own[n] == name] or found
            if len(found) == 1:
                return found[0]
            if found:
                ids = ", ".join(runs[n].run_id for n in found)
                raise InputError(f"{where}: several runs are called {name!r}. Give an id: {ids}.")
        names = short_list([run.name for run in runs], 12)
        raise InputError(f"{where}: this review has no run {name!r:.60}. Its runs are {names}.")


def _added(store: Store, name: str, where: str) -> Reviewer:
    try:
        return store.add(name)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
