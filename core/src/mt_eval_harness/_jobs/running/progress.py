"""What a run has translated so far: kept in its journal, and taken up from an earlier one."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness._corpora.selection import Selection
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.identity import are_unchanged
from mt_eval_harness._engine.pipeline import Pipeline
from mt_eval_harness._engine.tally import Tally
from mt_eval_harness._log.journal import Journal, Record
from mt_eval_harness._log.model import (
    NO_USAGE,
    LogEntry,
    Resource,
    Result,
    RunLog,
    RunWarning,
    Usage,
)
from mt_eval_harness.errors import InputError, StopRun, Unavailable
from mt_eval_harness.probing import spread
from mt_eval_harness.text import counted

Batch = list[dict[str, Any]]


class Progress:
    def __init__(self, builder: Builder, pipeline: Pipeline, selection: Selection) -> None:
        self._builder, self._pipeline = builder, pipeline
        self._chosen, self._folds = selection.chosen, selection.folds
        self._journal: Journal | None = None
        self._next_step = ""
        self._noted: list[RunWarning | Resource] = []
        self._files: dict[str, dict[str, str]] = {}
        self.results: dict[str, Result] = {
            str(entry.id): Result(entry.id)
            for entry in self._chosen.values()
            if not (entry.source or builder.config.hypotheses)  # no method is asked about nothing
        }

    def _entries(self, fold: Container[int] | None) -> Batch:
        return [
            {"id": entry.id, "source": entry.source}
            for position, entry in self._chosen.items()
            if fold is None or position in fold
        ]

    def batches(self, fold: Container[int] | None = None) -> list[Batch]:
        """Those of an unbroken run, less what is done: a method may go by an entry's neighbours."""
        entries, size = self._entries(fold), self._builder.config.batch_size
        whole = (entries[start : start + size] for start in range(0, len(entries), size))
        left = ([e for e in batch if str(e["id"]) not in self.results] for batch in whole)
        return list(filter(None, left))

    def reuse(self, log: RunLog) -> None:
        builder = self._builder
        for entry, old in zip(self._chosen.values(), log.entries, strict=True):
            if not old.error or builder.config.hypotheses:
                self.results[str(entry.id)] = Result(
                    entry.id, old.predicted, old.error, old.latency_s, old.usage, old.metadata
                )
                if old.usage != NO_USAGE:
                    self._pipeline.meter.add_usage(str(entry.id), old.usage)
        for warning in log.warnings:
            if warning.code not in (*log.scoring.warnings, "resumed", "not-resumed"):
                builder.warnings.add(warning.code, warning.message)
        self._pipeline.add_files({layer.name: layer.files for layer in log.pipeline})
        for resource in log.pipeline_resources:
            for user in filter(self._pipeline.names.__contains__, resource.used_by):
                builder.resources.ledger.add_use(attrs.evolve(resource, used_by=[]), user)

    async def keep_in(
        self, journal: Journal, resume: bool, next_step: str, fold: Container[int] | None
    ) -> None:
        """Take up what earlier runs left there, or else start afresh. `fold` is the open one."""
        self._journal, self._next_step = journal, next_step
        earlier = journal.read_earlier() if resume else []
        records = [record for record in earlier if str(record.id) not in self.results]
        opened = {k: v for rec in records for own in rec.files.values() for k, v in own.items()}
        folder = self._builder.session.folder
        there = {name: own for name, own in opened.items() if (folder / name).exists()}
        if records and are_unchanged(there, folder) and self._files_are_the_same(records):
            outputs = {str(record.id): record.predicted for record in records}
            # A file that it does without may only have told it to stop.
            is_unsure = self._pipeline.is_opaque or there != opened
            probed = self.sample(outputs, fold) if is_unsure else []
            if not probed or await self._still_gives(probed, outputs):
                self._take_up(records, {str(entry["id"]) for entry in probed})
                journal.append(records)
        if not journal.problem:
            journal.remove_earlier()
        self._noted = [*self._builder.warnings.items, *self._resources()]

    def sample(self, ids: Container[str], fold: Container[int] | None) -> Batch:
        """A few of those entries, to probe the pipeline of that fold with."""
        return spread([e for e in self._entries(fold) if e["source"] and str(e["id"]) in ids])

    async def _still_gives(self, entries: Batch, outputs: Mapping[str, str]) -> bool:
        is_same = await self._pipeline.still_gives(
            entries, [outputs[str(e["id"])] for e in entries]
        )
        if is_same is None:
            why = str(self._pipeline.stopped or self._pipeline.failure).rstrip(".")
            raise StopRun(
                f"The stopped run cannot go on yet: {why}. Its translations are "
                "kept. To start afresh instead, give --no-cache."
            )
        if not is_same:
            self._builder.warnings.add(
                "not-resumed",
                "The method no longer translates as it did in a run that was stopped, so this one "
                "started afresh.",
            )
        return is_same

    def _files_are_the_same(self, records: Sequence[Record]) -> bool:
        """Those that the pipeline asked for only as it translated are not in the journal's key."""
        load, warnings = self._builder.resources.load_again, self._builder.warnings
        try:
            return all(load(r, warnings).hash == r.hash for rec in records for r in rec.resources)
        except (InputError, Unavailable):
            return False

    def _take_up(self, records: Sequence[Record], probed: Container[str]) -> None:
        meter, warnings = self._pipeline.meter, self._builder.warnings
        by_id = {str(record.id): record for record in records}
        taken = []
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
                warnings.add(warning.code, warning.message)
            self._pipeline.add_files(record.files)
        self._pipeline.resume([result for result in taken if str(result["id"]) not in probed])
        warnings.add(
            "resumed",
            f"Resumed: took up {len(taken):,} of {counted(len(self._chosen), 'entry')} from an "
            "earlier run that was stopped. To start afresh instead, give --no-cache.",
        )

    def add(self, results: Sequence[Result], tally: Tally) -> None:
        self.results.update((str(result.id), result) for result in results)
        if self._journal is None:
            return
        records = [
            Record(
                id=result.id,
                predicted=result.predicted,
                latency_s=result.latency_s,
                usage=self._pipeline.meter.usage.get(str(result.id)),
                metadata=result.metadata,
            )
            for result in results
            if self._is_finished(result, tally)
        ]
        if not records:
            return
        warnings = [w for w in self._builder.warnings.items if w not in self._noted]
        resources = [r for r in self._resources() if r not in self._noted]
        self._noted += [*warnings, *resources]
        earlier, self._files = self._files, self._pipeline.files()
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
        return not (may_be_cut and self._pipeline.stopped)

    def _resources(self) -> list[Resource]:
        names = self._pipeline.names
        return [
            attrs.evolve(resource, used_by=[user for user in resource.used_by if user in names])
            for resource in self._builder.resources.ledger.used_by(names)
        ]

    def finish(self) -> list[LogEntry]:
        """The log's entries, not yet scored. What was not reached has failed."""
        stopped, usage = self._pipeline.stopped, self._pipeline.meter.usage
        is_saved = bool(self.save())
        if stopped:
            message = f"{stopped} What was not translated counts as errors in these scores."
            advice = f" To go on from there, use {self._next_step}." if is_saved else ""
            self._builder.warnings.add("partial", message + advice)
        if self._journal and self._journal.problem:
            self._builder.warnings.add(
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
        path = self._builder.session.relative(self._journal.path)
        return f"The finished translations are in {path}. To go on, use {self._next_step}."

    def discard(self) -> None:
        if self._journal:
            self._journal.remove()
