"""Several runs side by side, which share their files, their budget and their end."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from mt_eval_harness._base.messages import full_name
from mt_eval_harness._engine.meter import MUST_BE_FREE
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.running.earlier import Earlier
from mt_eval_harness._jobs.running.given import check_files_are_used
from mt_eval_harness._jobs.running.run import Run
from mt_eval_harness._jobs.running.signals import stopping_on_signals
from mt_eval_harness._jobs.running.variants import ablations, labelled_by_file
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun

Outcome = dict[str, Any] | InputError | StopRun


def prepare(configs: Sequence[RunConfig], ablate: bool, dry_run: bool = False) -> list[list[Run]]:
    """The runs of each config, all of them checked."""
    session, scoring_thread, groups = Session(), ThreadPoolExecutor(1), []
    for config in labelled_by_file(configs):
        group = []
        for variant in ablations(config) if ablate else [config]:
            os.chdir(session.folder)  # building the last one's method may have led elsewhere
            group.append(Run(session, variant, scoring_thread, dry_run=dry_run))
        check_files_are_used(group[0].builder)  # the others may lack the stage that uses a file
        groups.append(group)
    return groups


class Runs:
    """Checks every config, and raises InputError before any work. Then it can be run once.

    With `ablate`, each config is also run without each of its stages, and without them all.

    `earlier` are paths of logs. A run that would only repeat one of them takes its outputs, and
    translates just the entries that failed there. With `must_be_free`, a method that reports a cost
    is stopped.
    """

    def __init__(
        self,
        configs: Sequence[RunConfig],
        *,
        ablate: bool = False,
        earlier: Sequence[str | Path] = (),
        must_be_free: bool = False,
    ) -> None:
        self._groups = prepare(configs, ablate)
        self._runs = [run for group in self._groups for run in group]
        for run in self._runs if must_be_free else ():
            run.builder.session.shared[MUST_BE_FREE] = True
        self._earlier = Earlier(earlier) if earlier else None

    @property
    def planned(self) -> list[dict[str, Any]]:
        """Each run's `name`, its number of `entries`, and the position of its `config`."""
        return [
            {
                "name": full_name(run.condition, run.config.model),
                "entries": len(run.selection.chosen),
                "config": position,
            }
            for position, group in enumerate(self._groups)
            for run in group
        ]

    async def execute(self, progress: Callable[[int, int], None] | None = None) -> list[Outcome]:
        """For each run in `planned`: its log, or the error that kept it from having one.

        `progress` is called with a run's position and how many of its entries are done.
        """
        report = progress or (lambda position, done: None)
        outcomes: dict[Run, Outcome] = {}

        async def in_turn(group: Sequence[Run]) -> None:
            """So that each can use what the last has put in a cache."""
            for run in group:
                if stopped := next(filter(None, (other.pipeline.stopped for other in group)), None):
                    outcomes[run] = StopRun(stopped)
                    continue
                try:
                    if self._earlier and (log := await self._earlier.match(run.twin())):
                        run.reuse(log)
                    own = partial(report, self._runs.index(run))
                    outcomes[run] = await run.execute(own, resume=run.config.cache)
                except (InputError, StopRun) as error:
                    outcomes[run] = error

        async with asyncio.TaskGroup() as tasks:
            for group in self._groups:
                tasks.create_task(in_turn(group))
        return [outcomes[run] for run in self._runs]

    def stop(self) -> None:
        """From any thread. A run that is translating writes a partial log; the rest write none."""
        for run in self._runs:
            run.interrupt()

    def run(self, progress: Callable[[int, int], None] | None = None) -> list[Outcome]:
        """`execute` for a command: it has its own loop, and Ctrl-C, SIGTERM or SIGHUP stops it."""
        with (
            contextlib.closing(asyncio.new_event_loop()) as loop,
            stopping_on_signals(loop, self.stop),
        ):
            loop.set_exception_handler(self._report_unless_stopped)
            main = loop.create_task(self.execute(progress))
            while not main.done():
                # Raised in a method's own task, these two end the loop too. Its guard gets them.
                with contextlib.suppress(KeyboardInterrupt, SystemExit):
                    loop.run_until_complete(main)
            loop.run_until_complete(loop.shutdown_asyncgens())
        return main.result()

    def _report_unless_stopped(
        self, loop: asyncio.AbstractEventLoop, about: dict[str, Any]
    ) -> None:
        """A stop leaves tasks behind on purpose."""
        if not any(run.pipeline.stopped for run in self._runs):
            loop.default_exception_handler(about)
