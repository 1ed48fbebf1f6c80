"""Several runs side by side, which share their files, their budget and their end."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._pipeline.guard import MUST_BE_FREE
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness._running.given import check_files_are_used
from mt_eval_harness._running.run import Run
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import relative
from mt_eval_harness.stopping import run_until_done
from mt_eval_harness.text import full_name

LogOrError = dict[str, Any] | InputError | StopRun


def prepare(configs: Sequence[RunConfig], ablate: bool, stand_in: object = None) -> list[list[Run]]:
    """The runs of each config, all of them checked."""
    session, scoring_thread, groups = Session(), ThreadPoolExecutor(1), []
    for config in _labelled_by_file(configs):
        group = []
        variants = session.registry.helper("ablations", "--ablate")(config) if ablate else [config]
        for variant in variants:
            os.chdir(session.folder)  # building the last one's method may have led elsewhere
            group.append(Run(session, variant, scoring_thread, stand_in=stand_in))
        check_files_are_used(group[0].inputs)  # the others may lack the stage that uses a file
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
            run.session.shared[MUST_BE_FREE] = True
        self._earlier = (
            kept_registry().helper("earlier-runs", "Reusing logs")(earlier) if earlier else None
        )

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

    @property
    def unused(self) -> list[str]:
        """What to tell the user before a run that may cost money."""
        paid = (run for run in self._runs if run.pipeline.parts[0].traits.sends_to != [])
        found = (w.message for run in paid for w in run.inputs.warnings.items if w.code == "unused")
        return list(dict.fromkeys(found))

    async def execute(self, progress: Callable[[int, int], None] | None = None) -> list[LogOrError]:
        """For each run in `planned`: its log, or the error that kept it from having one.

        `progress` is called with a run's position and how many of its entries are done.
        """
        report = progress or (lambda position, done: None)
        outcomes: dict[Run, LogOrError] = {}

        async def in_turn(group: Sequence[Run]) -> None:
            """So that each can use what the last has put in a cache."""
            for run in group:
                if stopped := next(filter(None, (other.meter.stopped for other in group)), None):
                    outcomes[run] = StopRun(stopped)
                    continue
                try:
                    if self._earlier:
                        await self._earlier.lend_to(run)
                    own = partial(report, self._runs.index(run))
                    outcomes[run] = await run.execute(own, may_resume=run.config.cache)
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

    def run(self, progress: Callable[[int, int], None] | None = None) -> list[LogOrError]:
        """`execute` for a command: it has its own loop, and Ctrl-C, SIGTERM or SIGHUP stops it."""
        return run_until_done(self.execute(progress), self.stop)


def _labelled_by_file(configs: Sequence[RunConfig]) -> Sequence[RunConfig]:
    """Give runs of several files labels that tell them apart."""
    files = [config.hypotheses for config in configs if config.hypotheses]
    names = [Path(file).name for file in files]
    if len(set(files)) < 2:
        return configs
    if len(set(names)) < len(set(files)):
        names = list(map(relative, files))
    labels = dict(zip(files, names, strict=True))
    return [_labelled(c, labels[c.hypotheses]) if c.hypotheses else c for c in configs]


def _labelled(config: RunConfig, label: str) -> RunConfig:
    return attrs.evolve(
        config, condition=f"{config.condition}: {label}" if config.condition else label
    )
