"""A plain table of corrections."""

import re
from collections import defaultdict

from mt_eval_harness._corpora.load import bars_training
from mt_eval_harness._tables.cells import text_of
from mt_eval_harness._tables.table import Row, Table
from mt_eval_harness._terms import terms_of
from mt_eval_harness._translate.memory.approvals import Approval, Contribution
from mt_eval_harness._translate.memory.table import time_in
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import tidy

COLUMNS = ["source", "correction"]
_NAMES = {
    "source": ("source",),
    "text": ("correction", "reference"),
    "draft": ("draft",),
    "approved": ("approved",),
    "by": ("approved_by", "reviewer", "speaker", "name"),
    "on": ("approved_on", "date"),
    "training": ("may_train", "training", "consent"),
    "barred": ("not_for_training",),
    "credit": ("may_credit",),
}
_CHOICES = dict.fromkeys(["yes", "y", "sí", "si", "x", "true", "1"], True)
_CHOICES |= dict.fromkeys(["no", "n", "false", "0"], False)
_NO_TEXT = "", "-", "–", "n/a", "N/A", "NA", "<NA>", "NaN", "nan", "None", "NULL", "null"


class Corrections:
    """With no column for consent it is the team's own text, as a training file is."""

    def __init__(self, table: Table) -> None:
        self._table = table
        spelt = {re.sub(r"[\s-]+", "_", name.strip().lower()): name for name in table.columns}
        found = {k: [spelt[n] for n in names if n in spelt] for k, names in _NAMES.items()}
        self._columns = {key: names[0] for key, names in found.items() if names}
        if not {"source", "text"} <= self._columns.keys():
            raise InputError(
                f"{table.path} is no returned sheet, and has no header with the columns source and "
                "correction. Name its columns so."
            )

    def contributions(self) -> list[Contribution]:
        path, groups, left = self._table.path, defaultdict(list), []
        for row in self._table.rows:
            source, text, draft = (self._text(row, key) for key in ("source", "text", "draft"))
            text = text if text not in _NO_TEXT else draft if self._choice(row, "approved") else ""
            if not (source and text):
                left.append(("with no source" if text else "with no correction", row.place))
                continue
            time = time_in(self._text(row, "on"), f"{path}, {row.place}")
            at = int(time.timestamp() * 1000) if time else 0
            own = Approval(place=row.place, source=source, text=text, draft=draft, at=at)
            by = tidy(self._text(row, "by")) or None
            groups[by, self._may_train(row), self._choice(row, "credit")].append(own)
        about = self._table.about
        sharing = terms_of(path, about, self._table.texts()).sharing
        return [
            Contribution(
                file=str(path),
                origin=f"table {tidy(path.name)}",
                by=by,
                may_train=may_train,
                may_credit=may_credit,
                approvals=approvals,
                left=() if n else left,
                languages=(about.get("source_language"), about.get("target_language")),
                sharing=sharing,
            )
            for n, ((by, may_train, may_credit), approvals) in enumerate(
                groups.items() or [((None, True, None), [])]
            )
        ]

    def _may_train(self, row: Row) -> bool | None:
        if bars_training(self._text(row, "barred")):
            return False
        return self._choice(row, "training") if "training" in self._columns else True

    def _text(self, row: Row, key: str) -> str:
        name = self._columns.get(key)
        value = row.cells.get(name) if name else None
        value = str(value) if isinstance(value, bool) else value
        return text_of(self._table, row, name or key, value).strip()

    def _choice(self, row: Row, key: str) -> bool | None:
        if (text := self._text(row, key).casefold()) and text not in _CHOICES:
            raise InputError(
                f"{self._table.path}, {row.place}: {self._columns[key]} is {text!r:.40}. "
                "Write yes or no."
            )
        return _CHOICES.get(text)
