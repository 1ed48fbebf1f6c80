"""A run's finished translations, one a line, kept until its log is complete."""

import contextlib
import json
import secrets
from collections.abc import Iterable
from pathlib import Path

import attrs

from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.model import Json, Resource, RunWarning, Usage
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder, structure

FORMAT = "mt-eval-journal/1"


@attrs.frozen(kw_only=True)
class Record:
    """With `id` and `predicted` on every line, a journal is also a file for --hypotheses."""

    format: str = FORMAT
    id: int | str
    predicted: str
    latency_s: float | None
    usage: Usage | None
    """None if a stage answered without the method."""
    metadata: Json
    # What belongs to no one entry stands on the first record of its batch.
    requests: int = 0
    other_usage: Usage | None = None
    warnings: list[RunWarning] = attrs.Factory(list)
    resources: list[Resource] = attrs.Factory(list)
    files: dict[str, dict[str, str]] = attrs.Factory(dict)
    """Each part's, as in the log."""


class Journal:
    """Each run writes a file of its own, so two at once need no lock.

    A run whose file is removed, by another run or by anyone, writes it again.
    """

    def __init__(self, cache_folder: Path, key: str) -> None:
        self.path = cache_folder / "run-journals" / f"{key}.{secrets.token_hex(4)}.jsonl"
        self.problem: str | None = None
        """Why the file does not hold all that it was given."""
        self._earlier = sorted(self.path.parent.glob(f"{key}.*.jsonl"))
        self._lines: list[str] = []
        self._written = 0

    def read_earlier(self) -> list[Record]:
        """What other runs with this key left, each entry once. A torn line is passed over."""
        found: dict[str, Record] = {}
        for path in self._earlier:
            with contextlib.suppress(OSError), path.open("rb") as file:
                for line in file:
                    with contextlib.suppress(ValueError, RecursionError, InputError):
                        record = structure(json.loads(line), Record, path)
                        if record.format == FORMAT:
                            found.setdefault(str(record.id), record)
        return list(found.values())

    def append(self, records: Iterable[Record] = ()) -> None:
        """A fault is noted and not raised: the run goes on, and may still write its log."""
        self._lines += (json.dumps(unstructure(r), ensure_ascii=False) + "\n" for r in records)
        if not self._lines:
            return
        try:
            if not self.path.exists():
                make_private_folder(self.path.parent.parent)
                make_private_folder(self.path.parent)
                self._written = 0
            with self.path.open("a", encoding="utf-8", newline="") as file:
                if self.problem:
                    file.write("\n")  # the last line may be torn
                file.writelines(self._lines[self._written :])
        except (OSError, InputError) as error:
            self.problem = getattr(error, "strerror", None) or str(error).partition(". ")[0]
        else:
            self.problem, self._written = None, len(self._lines)

    def remove_earlier(self) -> None:
        for path in self._earlier:
            with contextlib.suppress(OSError):
                path.unlink()

    def remove(self) -> None:
        self.remove_earlier()
        with contextlib.suppress(OSError):
            self.path.unlink()
