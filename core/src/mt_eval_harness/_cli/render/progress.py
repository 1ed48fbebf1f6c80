"""Progress bars."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any


@contextlib.contextmanager
def bars(runs: Sequence[Mapping[str, Any]]) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
    ) as shown:
        tasks = [shown.add_task(run["name"], total=run["entries"]) for run in runs]
        yield lambda position, done: shown.update(tasks[position], completed=done)
