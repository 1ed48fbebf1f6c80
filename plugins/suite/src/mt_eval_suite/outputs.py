"""The exporter `outputs`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes, write_bytes
from mt_eval_harness.text import counted, short_list

if TYPE_CHECKING:
    from mt_eval_harness.logs import RunLog


class Outputs:
    """One text file for each run, with a line for each entry, as shared tasks take them."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def export(self, logs: Sequence[Mapping[str, Any]], destination: Path) -> list[Path]:
        from mt_eval_harness.comparison import cells_of
        from mt_eval_harness.logs import typed

        whole = [log for log in map(typed, logs) if len(log.entries) == log.corpus.entry_count]
        if not whole:
            raise InputError(
                "A run on only some entries would not line up with the source file. "
                "Run it again without --ids."
            )
        files: dict[Path, RunLog] = {}
        for corpus, system, log in cells_of(whole):
            stem = f"{_slug(corpus)}.{_slug(system)}"
            if any(path.stem.casefold() == stem.casefold() for path in files):
                stem += f".{_slug(log.run_id[-6:])}"
            files[destination / f"{stem}.txt"] = log
        contents = {path: self._content(log, path.name) for path, log in files.items()}
        for path, content in contents.items():
            if path.exists() and read_bytes(path) != content:  # it may have been put right by hand
                raise InputError(f"{path} exists, with other text. Delete it, or give another -o.")
        for path, content in contents.items():
            write_bytes(path, content)
        if left := len(logs) - len(files):
            self._context.warn(
                "notice", f"Left out {counted(left, 'log')} of earlier or partial runs."
            )
        return list(files)

    def _content(self, log: "RunLog", name: str) -> bytes:
        from mt_eval_harness.comparison import all_ids

        def warn(message: str) -> None:
            self._context.warn("outputs", f"{name}: {message}")

        texts = {e.id: "" if e.error else e.predicted for e in log.entries}
        if failed := [entry.id for entry in log.entries if entry.error]:
            ids = short_list(failed, 50)
            warn(f"{counted(len(failed), 'entry')} failed, and got an empty line: id {ids}.")
        if broken := [id_ for id_, text in texts.items() if len(text.splitlines()) > 1]:
            warn(f"line breaks became spaces in id {short_list(broken)}.")
        rows = all_ids(log)
        return "".join(" ".join(texts.get(id_, "").splitlines()) + "\n" for id_ in rows).encode()


def _slug(name: str) -> str:
    return re.sub(r"[^\w+]+", "-", name).strip("-")[:60] or "run"
