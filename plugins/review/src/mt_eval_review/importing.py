"""Taking files of answers into a review: all of them, or none."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, read_bytes, read_json
from mt_eval_harness.tables import read_table
from mt_eval_harness.text import counted, short_list
from mt_eval_review import messages, notices, store, table_answers, withholding, workbook
from mt_eval_review.plan import Plan
from mt_eval_review.progress import Progress
from mt_eval_review.workbook_answers import Returned

_MOST_BYTES = 50 * 2**20


@attrs.define
class Import:
    """Its lines and warnings are to be shown only once every file is in."""

    plan: Plan
    scale: tuple[float, float]
    sheet: str | None
    encoding: str | None
    warnings: list[str] = attrs.Factory(list)
    _workbooks: dict[str, Path] = attrs.Factory(dict)

    def take(self, folder: Path, paths: Sequence[Path]) -> list[str]:
        with store.opened(folder, to_write=True) as opened:
            private = self._private(opened)
            lines = [f"{path}: {line}" for path in paths for line in self._file(opened, path)]
            if lifted := sorted(private - self._private(opened)):
                ids = short_list(lifted)
                self.warnings.append(f'The mark "should not be shared" was taken off id {ids}.')
            withholding.pass_on(folder, self.plan, opened)
        return lines

    def _private(self, opened: store.Store) -> set[str]:
        return {str(self.plan.item_on(screen).id) for screen in opened.private_screens()}

    def _file(self, opened: store.Store, path: Path) -> list[str]:
        content = read_bytes(path, _MOST_BYTES)
        if path.suffix.lower() in (".html", ".htm"):
            raise notices.the_page_itself(path)
        key = hash_value([sha256(content).hexdigest(), self.scale, self.sheet, self.encoding])
        if not opened.note_import(hash_value(str(path.resolve())), key):
            return ["This was imported before, so nothing changed."]
        # Phones rename files. Without its zero bytes, UTF-16 is found too.
        if b'"mt-eval-answers/' in content.replace(b"\0", b""):
            reviewers = [self._message(opened, path)]
        else:
            reviewers = self._table(opened, path)
        if gone := [reviewer.name for reviewer in reviewers if reviewer.has_withdrawn]:
            self.warnings.append(notices.withdrawal(short_list(gone)))
        return [str(Progress.of(opened, self.plan, reviewer)) for reviewer in reviewers]

    def _message(self, opened: store.Store, path: Path) -> store.Reviewer:
        """An answer that seems older may be from a phone whose clock is behind."""
        where = str(path)
        message = messages.read(read_json(path), self.plan, where)
        reviewer = messages.receive(opened, self.plan, message, where)
        if message.withdrawn != reviewer.withdrawn_at:
            self.warnings.append(notices.from_before_withdrawal(where, reviewer))
        elif said := message.consent:
            choices = {"training": reviewer.allows_training, "credit": reviewer.wants_credit}
            for key in [key for key, known in choices.items() if known and not getattr(said, key)]:
                choices[key] = False
                self.warnings.append(notices.doubtful_consent(where, reviewer, key))
                opened.consent(
                    reviewer, choices["training"], choices["credit"], opened.clock(reviewer)
                )
                reviewer = messages.reviewer_of(opened, reviewer.id, where)
            held = {answer[:5] for answer in opened.answers(reviewer)}
            given = messages.answers_in(message, self.plan, where)
            if older := {a.screen for a in given if a.question != "skipped" and a[:5] not in held}:
                self.warnings.append(
                    f"{path}: on {counted(len(older), 'screen')}, the review keeps answers that "
                    f"{reviewer.name} gave later. If this file is in truth the later one, a "
                    "phone's clock is wrong: send them a new pack, to answer those again."
                )
        return reviewer

    def _table(self, opened: store.Store, path: Path) -> list[store.Reviewer]:
        expected = [workbook.FORMAT, *table_answers.COLUMNS]
        table = read_table(path, expected, sheet=self.sheet, encoding=self.encoding)
        if workbook.FORMAT in table.columns:
            returned = Returned(table, self.plan)
            if (other := self._workbooks.setdefault(returned.reviewer, path)) != path:
                raise InputError(
                    f"{other} and {path} are from one reviewer, and do not say which is the later. "
                    "Import them one at a time, the older one first."
                )
            return [returned.receive(opened, self.warnings.append)]
        if newer := [name for name in table.columns if name.startswith("mt-eval-workbook/")]:
            raise InputError(f"{path} is of the format {newer[0]}. Upgrade mt-eval to read it.")
        self.warnings += table.notes
        collected = table_answers.Collected(table, self.plan, self.scale)
        return collected.receive(opened, self.warnings.append)
