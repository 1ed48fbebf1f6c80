"""The workbook that a reviewer gets in place of the page.

Its first row and its first column are hidden. They name each column and say what each row is, so
that `workbook_answers` can read it in any wording, even after rows were added or removed.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_review.form import Form
from mt_eval_review.handout import Handout, Screen
from mt_eval_review.store import SCORES
from mt_eval_review.wording import filled

FORMAT = "mt-eval-workbook/1"
MARKS = "not_my_dialect", "private"
_WIDTHS = {FORMAT: 2, "label": 14, "text": 55, "meaning": 18, "fluency": 18, "correction": 45}
_WIDTHS |= dict.fromkeys(MARKS, 16)
COLUMNS = list(_WIDTHS)
CHOICE = "meaning"
"""The column of the answers to the first questions."""


def write(handout: Handout, path: Path) -> None:
    content = _Sheet(handout).filled()
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise InputError(f"{path} exists, and may hold answers. Choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


class _Sheet:
    def __init__(self, handout: Handout) -> None:
        self._handout, self._words, work = handout, handout.words, handout.work
        owner = f"for {work['review']} {work['reviewer']} {handout.made} {work['withdrawn']}"
        self._form = Form(_WIDTHS, handout.words, owner, SCORES, "text")

    def filled(self) -> bytes:
        form, words = self._form, self._words
        for question in SCORES:
            form.add_list(question, '"1,2,3,4,5"', self._anchors(question))
        self._opening()
        for place, screen in enumerate(self._handout.screens, 1):
            self._screen(place, screen)
        form.gap(2)  # far from the first two questions, or some would say yes to all three
        form.heading(text=words["withdraw"])
        form.row("withdraw", text=words["sheet_withdraw"])
        form.ask_choice(CHOICE)
        return form.content()

    def _opening(self) -> None:
        form, words = self._form, self._words
        values = {"name": self._handout.name, "n": len(self._handout.screens)}
        for key in "greeting", "purpose", "task", "into", "who_sees", "may_stop", "not_consent":
            form.row("note", text=filled(words[key], **values))
        for code in "training", "credit":
            form.row(code, text=words[f"ask_{code}"])
            form.ask_choice(CHOICE)
        for key in "sheet_help", "wording_note":
            form.row("note", text=words[key])
        form.row("note", **{q: f"{words[q]}\n{self._anchors(q)}" for q in SCORES})

    def _screen(self, place: int, screen: Screen) -> None:
        form, words, handout = self._form, self._words, self._handout
        form.gap()
        title = filled(words["place"], n=place, total=len(handout.screens))
        form.heading(text=title, **{key: words[key] for key in COLUMNS[3:]})
        self._text(f"source {screen.number}", words["source"], screen.source, handout.source_side)
        for mark in MARKS:
            form.ask_choice(mark)
        if screen.reference:
            self._text("note", words["reference"], screen.reference, handout.target_side)
        for n, (code, text) in enumerate(screen.outputs, 1):
            label, shown = filled(words["output"], n=n), text or words["empty"]
            self._text(f"output {screen.number} {code}", label, shown, handout.target_side)
            for question in SCORES:
                form.ask_choice(question, question)
            form.ask_text("correction", handout.target_side)
        form.row(f"own {screen.number}", label=words["own"])
        form.ask_text("text", handout.target_side)

    def _anchors(self, question: str) -> str:
        anchors: Sequence[str] = self._words[f"{question}_anchors"]
        return "\n".join(f"{n}: {anchor}" for n, anchor in enumerate(anchors, 1))

    def _text(self, code: str, label: str, text: str, side: Any) -> None:
        self._form.row(code, label=label, text=text)
        self._form.align("text", side)
