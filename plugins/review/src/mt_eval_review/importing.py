"""Taking files of answers into a review: all of them, or none."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file, hash_value, read_bytes, read_json
from mt_eval_harness.tables import read_table
from mt_eval_harness.text import short_list
from mt_eval_review import messages, store, table_answers, workbook
from mt_eval_review.plan import Plan
from mt_eval_review.progress import Progress
from mt_eval_review.workbook_answers import Returned

_MOST_BYTES = 50 * 2**20
_KNOWN = "This was imported before, so nothing changed."


@attrs.define
class Import:
    """Its lines and warnings are to be shown only once every file is in."""

    plan: Plan
    scale: tuple[float, float]
    sheet: str | None
    encoding: str | None
    warnings: list[str] = attrs.Factory(list)

    def take(self, folder: Path, paths: Sequence[Path]) -> list[str]:
        with store.opened(folder, to_write=True) as opened:
            return [f"{path}: {line}" for path in paths for line in self._file(opened, path)]

    def _file(self, opened: store.Store, path: Path) -> Iterator[str]:
        content, before = read_bytes(path, _MOST_BYTES), opened.changes
        if path.suffix.lower() in (".html", ".htm"):
            raise InputError(
                f"{path} is the page itself, which holds none of the answers. Ask the reviewer to "
                "open it, save their answers as a file there, and send that file."
            )
        # Phones rename files. Without its zero bytes, UTF-16 is found too.
        if b'"mt-eval-answers/' in content.replace(b"\0", b""):
            message = messages.read(read_json(path), self.plan, str(path))
            reviewers = [messages.receive(opened, self.plan, message, str(path))]
        else:
            reviewers = self._table(opened, path)
        if gone := [reviewer.name for reviewer in reviewers if reviewer.has_withdrawn]:
            self.warnings.append(withdrawal(short_list(gone)))
        elif opened.changes == before:
            yield _KNOWN
        yield from (str(Progress.of(opened, self.plan, reviewer)) for reviewer in reviewers)

    def _table(self, opened: store.Store, path: Path) -> list[store.Reviewer]:
        """Its rows have no times, so only its content can show that it is not the later answer."""
        content = hash_value([hash_file(path), self.scale, self.sheet, self.encoding])
        if not opened.note_import(hash_value(str(path.resolve())), content):
            return []
        expected = [workbook.FORMAT, *table_answers.COLUMNS]
        table = read_table(path, expected, sheet=self.sheet, encoding=self.encoding)
        if workbook.FORMAT in table.columns:
            reviewer, counts = Returned(table, self.plan).receive(opened)
            if not counts:
                self.warnings.append(f"Left out {path}, since {reviewer.name} withdrew after it.")
            return [reviewer]
        if newer := [name for name in table.columns if name.startswith("mt-eval-workbook/")]:
            raise InputError(f"{path} is of the format {newer[0]}. Upgrade mt-eval to read it.")
        self.warnings += table.notes
        collected = table_answers.Collected(table, self.plan, self.scale)
        return collected.receive(opened, self.warnings.append)


def withdrawal(names: str) -> str:
    return (
        f"{names} withdrew, and the review holds none of their work. Delete the files that they "
        "sent, and write again any corrections, reports and exports that were made from it."
    )
