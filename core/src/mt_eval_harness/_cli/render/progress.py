"""Progress bars."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness.terminal import echo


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


@contextlib.contextmanager
def counter(name: str, total: int, may_draw: bool) -> Iterator[Callable[[int], None]]:
    """A bar in a terminal. Elsewhere it prints a line, ever less often, down to one a minute."""
    wait, last = 1.0, time.monotonic()
    with contextlib.ExitStack() as stack:
        bar, has_begun = None, False

        def show(done: int) -> None:
            nonlocal wait, last, bar, has_begun
            if may_draw and not has_begun:  # not before, since the user may be asked for consent
                bar = stack.enter_context(bars([{"name": name, "entries": total}]))
            has_begun = True
            if bar:
                bar(0, done)
            elif not sys.stderr.isatty() and 0 < done < total and time.monotonic() > last + wait:
                echo(f"{name}: {done:,} of {total:,}", err=True)
                wait, last = min(wait * 2, 60), time.monotonic()

        yield show
