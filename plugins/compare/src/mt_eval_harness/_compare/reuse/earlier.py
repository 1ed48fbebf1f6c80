"""Finding the log of an earlier run that a new one would only repeat."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AsyncExitStack
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._log.journal import Record
from mt_eval_harness._log.model import NO_USAGE, SCORING_RULES, Facts, Head, RunLog
from mt_eval_harness._log.opening import open_file
from mt_eval_harness._log.store import fingerprint
from mt_eval_harness._pipeline.identity import are_unchanged
from mt_eval_harness._plugins.loading import destinations
from mt_eval_harness._running.run import Run
from mt_eval_harness._scoring.scorer import score, segment_of
from mt_eval_harness._tables.log_heads import corpus_hash, read_head
from mt_eval_harness.errors import InputError, StopRun, Unavailable
from mt_eval_harness.logs import require_sound


class Earlier:
    def __init__(self, paths: Iterable[str | Path]) -> None:
        self._paths = list(map(Path, paths))
        self._heads: dict[str, list[Head]] = {}

    @cached_property
    def _by_corpus(self) -> Mapping[str | None, list[Path]]:
        found = defaultdict(list)
        for path in self._paths:
            found[corpus_hash(path)].append(path)
        return found

    async def lend_to(self, run: Run) -> None:
        """Give it the outputs of the log that matches, if one does. Those that failed are left."""
        if log := await self.match(twin_of(run)):
            take_over(run, log)

    async def match(self, run: Run, may_probe: bool = True) -> RunLog | None:
        """The sound and complete log whose outputs the run would make again, if there is one.

        It may open the run's pipeline, so that run is never executed.
        """
        facts = run.facts()
        if (key := facts.corpus.hash) not in self._heads:
            self._heads[key] = list(filter(None, map(read_head, self._by_corpus.get(key, ()))))
        # Under another label, a run that samples is another sample.
        takes_any_label = run.config.cache and not run.config.temperature
        wanted = cache(partial(_wanted, run, facts))
        heads = [
            head
            for head in self._heads[key]
            if _setup(head, head.fingerprint.components) == wanted(*head.pipeline[0].ignored)
            and (takes_any_label or head.labels == facts.labels)
            and "edited" not in head.warning_codes
            and _has_the_same_files(run, head)
        ]
        heads.sort(key=lambda h: (h.labels == facts.labels, h.scoring.at), reverse=True)
        try:
            return await _of_the_same_system(run, heads, may_probe) if heads else None
        except (InputError, StopRun) as error:
            run.inputs.warnings.add(
                "unchecked",
                f"An earlier log is used, with no check that the model is still the same: {error}",
            )
            return next(_sound(heads), None)


def twin_of(run: Run, stand_in: object = None) -> Run:
    """Another of the same config, since a pipeline is opened only once."""
    return Run(run.session, run.config, run.scoring_thread, stand_in=stand_in)


def take_over(run: Run, log: RunLog) -> None:
    records = [
        Record(
            id=entry.id,
            predicted=old.predicted,
            latency_s=old.latency_s,
            usage=None if old.usage == NO_USAGE else old.usage,
            metadata=old.metadata,
        )
        for entry, old in zip(run.selection.chosen.values(), log.entries, strict=True)
        if not old.error
    ]
    run.progress.take_up(records, run.pipeline)
    for warning in log.warnings:
        if warning.code not in (*log.scoring.warnings, "resumed", "not-resumed"):
            run.inputs.warnings.add(warning.code, warning.message)
    run.pipeline.add_files({layer.name: layer.files for layer in log.pipeline})
    for resource in log.pipeline_resources:
        for user in filter(run.pipeline.names.__contains__, resource.used_by):
            run.inputs.ledger.add_use(attrs.evolve(resource, used_by=[]), user)
    if run.config.hypotheses or not run.progress.batches():
        run.amend = partial(_as_made_before, log=log)


def _wanted(run: Run, facts: Facts, *ignored: str) -> list[Any]:
    facts, chosen = facts.without(ignored), list(run.selection.chosen)
    return _setup(facts, fingerprint(facts, chosen, run.metrics.spelling.signature).components)


def _setup(facts: Facts, components: Mapping[str, Any]) -> list[Any]:
    """What decides the outputs and is known before a pipeline is open, but for its files."""
    return [
        *(components[key] for key in ("corpus", "ids", "normalize", "sampling")),
        components["spelling"]["rules"],
        [{**layer, "fingerprint": None, "files": None} for layer in components["pipeline"]],
        facts.corpus.source_locale,  # as given, since a method may tell es-MX from es
        facts.corpus.target_locale,
        facts.config.model,
        facts.status,
        facts.imported,
        facts.cannot_rebuild,
    ]


def _has_the_same_files(run: Run, head: Head) -> bool:
    """The earlier run may have asked for some only once it was under way."""
    if not all(are_unchanged(layer.files, run.inputs.session.folder) for layer in head.pipeline):
        return False
    names, inputs = set(run.pipeline.names), run.inputs
    then = {r.role: r for r in head.resources if names & set(r.used_by)}
    now = {r.role: r.hash for r in inputs.ledger.used_by(names)}
    try:
        for role in then.keys() - now.keys():
            now[role] = inputs.load_again(then[role]).hash
    except (InputError, Unavailable, KeyError):
        return False
    return now == {role: resource.hash for role, resource in then.items()}


async def _of_the_same_system(run: Run, heads: list[Head], may_probe: bool) -> RunLog | None:
    """A part with nothing to tell is not opened if it can be helped: it may train for hours."""
    pipeline = run.pipeline
    asked = [part for part in pipeline.parts if hasattr(part.instance, "fingerprint")]
    if pipeline.parts[0] not in asked and all(h.asked_model != pipeline.model for h in heads):
        asked.insert(0, pipeline.parts[0])
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(pipeline.opened(asked))
        now = pipeline.model, [part.fingerprint for part in pipeline.parts]
        same = [h for h in heads if (h.asked_model, [p.fingerprint for p in h.pipeline]) == now]
        for log in _sound(same):
            if not (may_probe and (pipeline.is_opaque or log.model != log.asked_model)):
                return log
            closed = [part for part in pipeline.parts if part not in asked]
            await stack.enter_async_context(pipeline.opened(closed))
            asked += closed
            if await _still_gives(run, log):
                return log
    return None


async def _still_gives(run: Run, log: RunLog) -> bool:
    pairs = zip(run.selection.chosen.values(), log.entries, strict=True)
    outputs = {str(entry.id): old.predicted for entry, old in pairs if not old.error}
    entries = run.progress.sample(outputs, run.folds[0])
    stored = [outputs[str(entry["id"])] for entry in entries]
    is_same = not entries or await run.pipeline.still_gives(entries, stored)
    if is_same is None and any(part.traits.sends_to for part in run.pipeline.parts):
        # A server that is down has not changed for that.
        raise StopRun(str(run.meter.stopped or run.pipeline.failure))
    return bool(is_same)


def _sound(heads: Iterable[Head]) -> Iterator[RunLog]:
    for head in heads:
        try:
            require_sound(log := open_file(Path(head.name)).log)
        except InputError:
            continue
        yield log


def state_of(run: Run, log: RunLog | None) -> str:
    """What is left to do, given the log that matches: "new", "retry", "rescore" or "done"."""
    if log is None:
        return "new"
    if log.scores["errors"] and not run.config.hypotheses:
        return "retry"
    facts = run.facts()
    entries = [(entry.id, to_json_value(entry.extra)) for entry in run.selection.chosen.values()]
    is_same = (
        facts.labels == log.labels
        and facts.corpus == log.corpus
        and log.scoring.rules == SCORING_RULES
        and entries == [(entry.id, entry.extra) for entry in log.entries]
        and {(r.role, r.hash) for r in facts.resources} <= {(r.role, r.hash) for r in log.resources}
    )
    return (
        "done"
        if is_same and run.scoring_thread.submit(_scores_alike, run, log).result()
        else "rescore"
    )


def _scores_alike(run: Run, log: RunLog) -> bool:
    metrics, then = run.metrics, {k: v for k, v in log.signatures.items() if k != "composite"}
    # One that the log lacks may be new, or may have found nothing to score in these outputs.
    if lacking := metrics.metrics.keys() - then.keys():
        is_new = not lacking <= log.missing.keys() or run.config.metrics != log.config.metrics
        if is_new or any(destinations(metrics.metrics[key]) != [] for key in lacking):
            return False
        return score(metrics, log.entries)[0].signatures == log.signatures
    segments = list(map(segment_of, log.entries))
    try:
        return then == {key: metrics.signature(key, segments) for key in metrics.metrics}
    except Exception:  # a plugin's code; scoring again reports it
        return False


def _as_made_before(facts: Facts, log: RunLog) -> Facts:
    """Under its old label it is the same run, scored again. Under another, it cost nothing more."""
    facts = facts.without(log.pipeline[0].ignored)
    facts = attrs.evolve(facts, model=log.model, pipeline=log.pipeline, totals=log.totals)
    if facts.labels == log.labels:
        return attrs.evolve(facts, run_id=log.run_id, created=log.created)
    return attrs.evolve(facts, totals=attrs.evolve(log.totals, requests=0, spent_usd=0))
