"""A sheet as a workbook, with a row for each sentence, and what it says when it comes back."""

import json
from typing import TypeVar

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, structure
from mt_eval_harness.memory import Approval, Contribution
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import tidy
from mt_eval_review import wording
from mt_eval_review.cells import Choices, correction_in, saved_at, text_in
from mt_eval_review.form import Form, as_shown
from mt_eval_review.sheets.sheet import About, Line, Sheet, sorted_out
from mt_eval_review.store import checked_name

T = TypeVar("T")

FORMAT = "mt-eval-sheet/1"
_WIDTHS = {FORMAT: 2, "source": 45, "draft": 45, "approved": 14, "correction": 45, "doubts": 38}
_ANSWER = "draft"
"""The column of the answers to the first questions, which is beside them."""
_OWNER, _LINE = "for ", "sentence "
_AGAIN = "Undo that change, or send her a new sheet."


def filled(sheet: Sheet) -> bytes:
    words, owner = sheet.words, _OWNER + json.dumps(attrs.asdict(sheet.about))
    form = Form(_WIDTHS, words, owner, ("draft", "approved"), "source")
    told = [words[key] for key in ("purpose", "into", "who_sees", "may_stop", "not_consent")]
    told += [words["sheet_help"], words["wording_note"]]
    if sign := next((line.sign for line in sheet.lines if line.sign), None):
        told.append(wording.filled(words["keep_signs"], example=sign))
    for text in filter(None, [sheet.about.name, *told]):
        form.note("source", text)
    form.row("name", source=words["ask_name"])
    form.ask_text(_ANSWER, words)
    for code in "training", "credit":
        form.row(code, source=words[f"ask_{code}"])
        form.ask_choice(_ANSWER)
    form.gap()
    keys = "source", "output", "ask_right", "correction", "doubts"
    form.heading(
        **{column: words[key] for column, key in zip(list(_WIDTHS)[1:], keys, strict=True)}
    )
    for line in sheet.lines:
        _add(form, line, sheet)
    form.gap(2)  # far from the first two questions, or some would say yes to all three
    form.heading(source=words["withdraw"])
    form.row("withdraw", source=words["sheet_withdraw"])
    form.ask_choice(_ANSWER)
    return form.content()


def _add(form: Form, line: Line, sheet: Sheet) -> None:
    """The hidden cell has the draft once more, since people also correct it where it stands."""
    hidden = {"number": line.number, "source": _mark_of(line.source), "draft": as_shown(line.draft)}
    hidden |= {"is_done": line.is_done, "styled": line.styled}
    doubts = sheet.words["done"] if line.is_done else "\n".join(map(": ".join, line.marks))
    code = _LINE + json.dumps(hidden, ensure_ascii=False)
    form.row(code, source=line.source, draft=line.draft, doubts=doubts)
    form.align("source", sheet.source_side)
    form.align("draft", sheet.target_side)
    if line.is_done:
        form.shade()
    else:
        form.ask_choice("approved")
    form.ask_text("correction", sheet.target_side)


def _mark_of(source: str) -> str:
    return hash_value(tidy(as_shown(source)))[:8]


class Returned:
    def __init__(self, table: Table) -> None:
        self._table, self._path = table, table.path
        if missing := [name for name in _WIDTHS if name not in table.columns]:
            raise InputError(f"{table.path} has lost its column for {missing[0]}. {_AGAIN}")
        self._rows = [(self._text(row, FORMAT), row) for row in table.rows]
        if not (owners := [own for own in self._rows if own[0].startswith(_OWNER)]):
            raise InputError(f"{table.path} has lost the hidden row that says what it is. {_AGAIN}")
        code, row = owners[0]
        self._about = self._hidden(code.removeprefix(_OWNER), About, row)
        self._choices = Choices(self._text(row, "draft"), self._text(row, "approved"))
        self._saved = max(saved_at(table.path), self._about.made + 1)

    def contribution(self) -> Contribution:
        asked = dict(self._rows)
        said = {
            key: self._choices.of(asked[key], _ANSWER, self._where(asked[key]))
            for key in ("training", "credit", "withdraw")
            if key in asked
        }
        name = self._text(asked["name"], _ANSWER) if "name" in asked else ""
        verdicts = {
            row.place: self._verdict(code, row)
            for code, row in self._rows
            if code.startswith(_LINE) or (not code and self._text(row, "correction"))
        }
        return self._about.contribution(
            file=str(self._path),
            by=checked_name(name) if name else None,
            may_train=said.get("training"),
            may_credit=said.get("credit"),
            consent_place=asked["training"].place if "training" in asked else "its first rows",
            begun=self._about.made,
            withdrawn=self._saved if said.get("withdraw") else 0,
            **sorted_out({} if said.get("withdraw") else verdicts),
        )

    def _verdict(self, code: str, row: Row) -> Approval | str:
        if not code:
            return "beside no sentence of the text"
        line, source = self._hidden(code.removeprefix(_LINE), Line, row), self._text(row, "source")
        if _mark_of(source) != line.source:
            return "whose original was changed, or moved to another row"
        correction, shown = correction_in(row, self._where(row)), self._text(row, "draft")
        if not correction and tidy(shown) != tidy(line.draft):
            as_hidden = f'"draft": {json.dumps(shown, ensure_ascii=False)}'
            if shown and any(as_hidden in own for own, _ in self._rows):
                return "beside another row's draft"
            correction = shown
        is_approved = self._choices.of(row, "approved", self._where(row))
        line = attrs.evolve(line, source=source)
        return line.verdict(correction, is_approved, self._saved, row.place, self._path)

    def _hidden(self, text: str, kind: type[T], row: Row) -> T:
        try:
            return structure(json.loads(text), kind, self._where(row), _AGAIN)
        except (ValueError, RecursionError):
            raise InputError(f"{self._where(row)}: its hidden cell was changed. {_AGAIN}") from None

    def _where(self, row: Row) -> str:
        return f"{self._path}, {row.place}"

    def _text(self, row: Row, column: str) -> str:
        return text_in(row, column, self._where(row))
