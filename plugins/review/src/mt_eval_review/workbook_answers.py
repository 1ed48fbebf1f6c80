"""A workbook that came back."""

import re
from collections.abc import Callable, Iterator

from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted, match_key, tidy
from mt_eval_review.cells import Choices, correction_in, saved_at, score_in, text_in
from mt_eval_review.form import as_shown
from mt_eval_review.messages import checked_text, reviewer_of
from mt_eval_review.notices import another_review, doubtful_consent, from_before_withdrawal
from mt_eval_review.plan import Item, Plan
from mt_eval_review.store import SCALE, SCORES, WHOLE, Answer, Reviewer, Store
from mt_eval_review.workbook import CHOICE, COLUMNS, FORMAT, MARKS

_QUESTIONS = "training", "credit", "withdraw"
_AGAIN = "Undo that change, or send the reviewer a new workbook."


class Returned:
    """An empty cell takes back only what an earlier copy of the same workbook gave."""

    def __init__(self, table: Table, plan: Plan) -> None:
        self._table, self._plan = table, plan
        if missing := [name for name in COLUMNS if name not in table.columns]:
            raise InputError(f"{table.path} has lost its column for {missing[0]}. {_AGAIN}")
        for row in table.rows:
            if owner := re.fullmatch(
                r"for (\w+) (\w+) (\d{1,16}) (\d{1,16})", self._text(row, FORMAT)
            ):
                break
        else:
            raise InputError(
                f"{table.path} has lost the hidden row that says whose it is. {_AGAIN}"
            )
        if owner[1] != plan.id:
            raise another_review(f"{table.path}, {row.place}: this workbook")
        self.reviewer, self._made, self._withdrawn = owner[2], int(owner[3]), int(owner[4])
        self._choices = Choices(*(self._text(row, column) for column in SCORES))

    def receive(self, store: Store, warn: Callable[[str], None]) -> Reviewer:
        """Record it, and give the reviewer as they then are."""
        path = str(self._table.path)
        reviewer = reviewer_of(store, self.reviewer, path)
        at = store.clock(reviewer)
        answers = [answer._replace(at=at) for row in self._table.rows for answer in self._in(row)]
        asked = {self._text(row, FORMAT): row for row in self._table.rows}
        said = {key: self._choice(asked[key], CHOICE) for key in _QUESTIONS if key in asked}
        if reviewer.withdrawn_at != self._withdrawn:
            warn(from_before_withdrawal(path, reviewer))
        elif said.get("withdraw"):
            store.withdraw(reviewer, at)
        else:
            choices = {"training": reviewer.allows_training, "credit": reviewer.wants_credit}
            for key, known in choices.items():
                # It may be an older copy than the one that said no.
                if said.get(key) and known == 0 and self._made < reviewer.consent_at:
                    warn(doubtful_consent(path, reviewer, key))
                elif said.get(key) is not None:
                    choices[key] = said[key]
            store.consent(reviewer, choices["training"], choices["credit"], at)
            store.record([*answers, *self._deleted(store, reviewer, answers, at, warn)])
        return reviewer_of(store, reviewer.id, path)

    def _deleted(
        self,
        store: Store,
        reviewer: Reviewer,
        given: list[Answer],
        at: int,
        warn: Callable[[str], None],
    ) -> list[Answer]:
        """A mark that something should not be shared needs a plain no to lift it."""
        saved = saved_at(self._table.path)
        earlier = store.note_workbook(f"{reviewer.id} {self._made}", saved, at)
        still = {answer[:4] for answer in given}
        gone = [
            answer._replace(value=None, at=at)
            for answer in store.answers(reviewer)
            if answer.at in earlier
            and answer.value
            and answer.question != "private"
            and answer[:4] not in still
        ]
        if gone:
            count = counted(len(gone), "answer")
            warn(f"{self._table.path}: took back {count} that an earlier copy of it had.")
        return gone

    def _where(self, row: Row) -> str:
        return f"{self._table.path}, {row.place}"

    def _text(self, row: Row, column: str) -> str:
        return text_in(row, column, self._where(row))

    def _choice(self, row: Row, column: str) -> bool | None:
        return self._choices.of(row, column, self._where(row))

    def _in(self, row: Row) -> Iterator[Answer]:
        where, code = self._where(row), self._text(row, FORMAT)
        found = re.fullmatch(r"(source|own|output) (\d{1,9}) ?(\w*)", code)
        if not found or found[1] != "output":
            self._check_unscored(row, code)
        if not found:
            return
        screen = int(found[2])
        is_known = screen < len(self._plan.screens)
        codes = self._plan.shuffled(self.reviewer, screen) if is_known else {}
        if not is_known or (found[1] == "output" and found[3] not in codes):
            raise InputError(f"{where} is about a translation that this review lacks. {_AGAIN}")
        output, item = codes.get(found[3], WHOLE), self._plan.item_on(screen)
        correction = correction_in(row, where)
        if found[1] == "own" and (own := self._text(row, "text")):
            if correction and correction != own:
                raise InputError(f"{where} holds two translations. Keep one of them.")
            correction = own
        if output != WHOLE:
            edit = self._edit(row, item, output)
            correction = correction or edit
            for question in SCORES:
                if (score := score_in(row, question, SCALE, where)) is not None:
                    yield Answer(self.reviewer, screen, output, question, score)
        if text := checked_text(correction, where):
            yield Answer(self.reviewer, screen, output, "text", text)
        for mark in MARKS:
            if (choice := self._choice(row, mark)) is not None:
                yield Answer(self.reviewer, screen, WHOLE, mark, choice or None)

    def _check_unscored(self, row: Row, code: str) -> None:
        """A score beside no translation was meant for another row, and so may its neighbours be."""
        if code in _QUESTIONS or code.startswith("for "):
            return
        for text in filter(None, (self._text(row, question) for question in SCORES)):
            if text.isdigit() or code.startswith(("source", "own")):
                raise InputError(
                    f"{self._where(row)} has {text!r:.40} in a score column, but no translation "
                    "to score. Move it to a yellow cell."
                )

    def _edit(self, row: Row, item: Item, output: int) -> str:
        """People also correct a translation where it stands."""
        text, original = self._text(row, "text"), item.outputs[output].text
        if not (text and original) or tidy(text) == tidy(as_shown(original)):
            return ""
        others = (own.text for each in self._plan.items for own in each.outputs)
        if match_key(text) != match_key(original) and tidy(text) in map(tidy, others):
            raise InputError(
                f"{self._where(row)} holds another row's translation, so rows were moved. {_AGAIN}"
            )
        return text
