"""What a run has translated so far: kept in its journal, and taken up after a stop."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness._corpora.selection import Selection
from mt_eval_harness._log.journal import Journal, Record
from mt_eval_harness._log.model import NO_USAGE, LogEntry, Resource, Result, RunWarning, Usage
from mt_eval_harness._pipeline.guard import Meter, Tally
from mt_eval_harness._pipeline.identity import are_unchanged
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness.errors import InputError, StopRun, Unavailable
from mt_eval_harness.probing import spread
from mt_eval_harness.text import counted

Batch = list[dict[str, Any]]
Fold = frozenset[int] | None
"""The positions that one pipeline translates. None is all of them."""


class Progress:
    def __init__(self, inputs: Inputs, selection: Selection, meter: Meter, next_step: str) -> None:
        """`next_step` is how the user can go on after a stop."""
        self._inputs, self._meter, self._next_step = inputs, meter, next_step
        self._chosen, self._folds = selection.chosen, selection.folds
        self.total = len(selection.chosen)
        self._journal: Journal | None = None
        self._noted: list[RunWarning | Resource] = []
        self._files: dict[str, dict[str, str]] = {}
        # No method is asked about nothing.
        blank = [e for e in self._chosen.values() if not (e.source or inputs.config.hypotheses)]
        self.results = {str(entry.id): Result(entry.id) for entry in blank}

    def _entries(self, fold: Fold) -> Batch:
        return [
            {"id": entry.id, "source": entry.source}
            for position, entry in self._chosen.items()
            if fold is None or position in fold
        ]

    def batches(self, fold: Fold = None) -> list[Batch]:
        """Those of an unbroken run, less what is done: a method may go by an entry's neighbours."""
        entries, size = self._entries(fold), self._inputs.config.batch_size
        whole = (entries[start : start + size] for start in range(0, len(entries), size))
        left = ([e for e in batch if str(e["id"]) not in self.results] for batch in whole)
        return list(filter(None, left))

    def sample(self, ids: Container[str], fold: Fold) -> Batch:
        """A few of those entries, to probe the pipeline of that fold with."""
        return spread([e for e in self._entries(fold) if e["source"] and str(e["id"]) in ids])

    def take_up(self, records: Sequence[Record], pipeline: Pipeline) -> Batch:
        """What an earlier run had finished. Gives the results, each with its source."""
        meter, by_id, taken = self._meter, {str(record.id): record for record in records}, []
        for entry in self._chosen.values():
            if (record := by_id.get(key := str(entry.id))) is None:
                continue
            usage = record.usage or NO_USAGE
            result = Result(
                entry.id, record.predicted, None, record.latency_s, usage, record.metadata
            )
            self.results[key] = result
            taken.append({"source": entry.source} | result.to_dict())
            meter.calls += record.requests
            if record.usage is not None:
                meter.add_usage(key, record.usage)
            if record.other_usage is not None:
                meter.add_usage(f"\0{key}", record.other_usage)  # under a key that is no entry's
            for warning in record.warnings:
                self._inputs.warnings.add(warning.code, warning.message)
            pipeline.add_files(record.files)
        return taken

    def keep_in(self, journal: Journal) -> None:
        self._journal = journal
        self._noted = [*self._inputs.warnings.items, *self._resources()]

    def add(
        self, results: Sequence[Result], tally: Tally, files: dict[str, dict[str, str]]
    ) -> None:
        self.results.update((str(result.id), result) for result in results)
        if self._journal is None:
            return
        records = [
            Record(
                id=result.id,
                predicted=result.predicted,
                latency_s=result.latency_s,
                usage=self._meter.usage.get(str(result.id)),
                metadata=result.metadata,
            )
            for result in results
            if self._is_finished(result, tally)
        ]
        if not records:
            return
        warnings = [w for w in self._inputs.warnings.items if w not in self._noted]
        resources = [r for r in self._resources() if r not in self._noted]
        self._noted += [*warnings, *resources]
        earlier, self._files = self._files, files
        first = attrs.evolve(
            records[0],
            requests=tally.calls,
            other_usage=Usage.total(tally.other_usage) if tally.other_usage else None,
            warnings=warnings,
            resources=resources,
            files={name: own for name, own in self._files.items() if own != earlier.get(name, {})},
        )
        self._journal.append([first, *records[1:]])

    def _is_finished(self, result: Result, tally: Tally) -> bool:
        """What is not stays out of the journal, to be tried again."""
        if result.error or str(result.id) in tally.failed:
            return False
        # A stop may have ended the program behind an empty output, or a stage's own requests.
        may_be_cut = not result.predicted.strip() or not tally.failed.issubset(tally.ids)
        return not (may_be_cut and self._meter.stopped)

    def _resources(self) -> list[Resource]:
        names = self._inputs.ledger.destinations
        return [
            attrs.evolve(resource, used_by=[user for user in resource.used_by if user in names])
            for resource in self._inputs.ledger.used_by(names)
        ]

    def finish(self) -> list[LogEntry]:
        """The log's entries, not yet scored. What was not reached has failed."""
        stopped, usage = self._meter.stopped, self._meter.usage
        is_saved = bool(self.save())
        if stopped:
            message = f"{stopped} What was not translated counts as errors in these scores."
            advice = f" To go on from there, use {self._next_step}." if is_saved else ""
            self._inputs.warnings.add("partial", message + advice)
        if self._journal and self._journal.problem:
            self._inputs.warnings.add(
                "journal",
                f"Translations could not be saved as they were finished ({self._journal.problem}), "
                "so a stop would lose them. Make room, or give another --cache-dir.",
            )
        entries = []
        fold_of = {index: n for n, fold in enumerate(self._folds, 1) for index in fold}
        for index, entry in self._chosen.items():
            result = self.results.get(key := str(entry.id))
            result = result or Result(entry.id, error=f"not translated: {stopped}")
            if fold_of:
                result = attrs.evolve(result, metadata=result.metadata | {"fold": fold_of[index]})
            entries.append(LogEntry.of(index, entry, result, usage.get(key, NO_USAGE)))
        return entries

    def save(self) -> str:
        """Bring the journal up to date, and say where it is; or nothing, if that failed."""
        if self._journal is None:
            return ""
        self._journal.append()
        if self._journal.problem or not self._journal.path.exists():
            return ""
        path = self._inputs.session.relative(self._journal.path)
        return f"The finished translations are in {path}. To go on, use {self._next_step}."

    def discard(self) -> None:
        if self._journal:
            self._journal.remove()


async def resume(
    journal: Journal, progress: Progress, pipeline: Pipeline, inputs: Inputs, fold: Fold
) -> None:
    """The pipeline is open, and is that of `fold`."""
    records = [r for r in journal.read_earlier() if str(r.id) not in progress.results]
    opened = {k: v for record in records for own in record.files.values() for k, v in own.items()}
    folder = inputs.session.folder
    there = {name: own for name, own in opened.items() if (folder / name).exists()}
    if not (records and are_unchanged(there, folder) and _has_the_same_files(records, inputs)):
        return
    outputs = {str(record.id): record.predicted for record in records}
    # A file that it does without may only have told it to stop.
    probed = progress.sample(outputs, fold) if pipeline.is_opaque or there != opened else []
    if probed and not await _still_gives(pipeline, probed, outputs):
        inputs.warnings.add(
            "not-resumed",
            "The method no longer translates as it did in a run that was stopped, so this one "
            "started afresh.",
        )
        return
    taken, asked = progress.take_up(records, pipeline), [entry["id"] for entry in probed]
    pipeline.resume([result for result in taken if result["id"] not in asked])
    journal.append(records)
    inputs.warnings.add(
        "resumed",
        f"Resumed: took up {len(taken):,} of {counted(progress.total, 'entry')} from an earlier "
        "run that was stopped. To start afresh instead, give --no-cache.",
    )


def _has_the_same_files(records: Sequence[Record], inputs: Inputs) -> bool:
    """Those that the pipeline asked for only as it translated are not in the journal's key."""
    try:
        return all(inputs.load_again(r).hash == r.hash for own in records for r in own.resources)
    except (InputError, Unavailable):
        return False


async def _still_gives(pipeline: Pipeline, entries: Batch, outputs: Mapping[str, str]) -> bool:
    is_same = await pipeline.still_gives(entries, [outputs[str(e["id"])] for e in entries])
    if is_same is None:
        why = str(pipeline.meter.stopped or pipeline.failure).rstrip(".")
        raise StopRun(
            f"The stopped run cannot go on yet: {why}. Its translations are kept. To start afresh "
            "instead, give --no-cache."
        )
    return is_same
