"""The one place where a log is put together: for a run, a report and an import."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._convert import option_types
from mt_eval_harness._log.convert import status_of
from mt_eval_harness._log.model import Facts, LogEntry, RunLog, StoredConfig
from mt_eval_harness._log.store import fingerprint
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins.loading import with_file
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import score
from mt_eval_harness.config import RunConfig
from mt_eval_harness.files import expanded, relative

PATH_FIELDS = [f.name for f in option_types.fields(RunConfig) if option_types.holds_files(f.type)]


def build_log(
    facts: Facts,
    entries: Sequence[LogEntry],
    metrics: MetricSet,
    baselines: Iterable[str] = (),
    again: bool = False,
) -> RunLog:
    """Score the entries, and add all that follows from them to the facts of the run."""
    scored, entries = score(metrics, entries, baselines, _analyser_users(facts), again)
    roles = {resource.role for resource in facts.resources}
    asked_while_scoring = [r for r in metrics.resources if r.role not in roles]
    facts = attrs.evolve(
        facts,
        resources=facts.resources + asked_while_scoring,
        status=status_of(facts.status, scored.scores),
    )
    return RunLog(
        **attrs.asdict(facts, recurse=False),
        **attrs.asdict(scored, recurse=False),
        fingerprint=fingerprint(facts, [entry.index for entry in entries], scored.scoring.spelling),
        warnings=list(metrics.inputs.warnings.items),
        entries=entries,
    )


def _analyser_users(facts: Facts) -> list[str]:
    """The parts of the pipeline that used the very analyser that a metric uses."""
    names = {layer.name for layer in facts.pipeline}
    for resource in facts.resources:
        if resource.role == "fst" and not names.issuperset(resource.used_by):
            return [name for name in resource.used_by if name in names]
    return []


def stored_config(config: RunConfig, built: Mapping[str, Any], session: Session) -> StoredConfig:
    """With every path relative, and with the options of the components that were `built`."""

    def spec(text: str) -> str:
        return with_file(text, session.relative)

    values = attrs.asdict(config, recurse=False)
    for name in PATH_FIELDS:
        if isinstance(values[name], tuple):
            values[name] = list(map(Path, values[name]))
        elif values[name]:
            values[name] = Path(values[name])
    if config.model and expanded(config.model).is_absolute():
        values["model"] = Path(config.model)
    values["method"] = config.method and spec(config.method)
    values["stages"] = list(map(spec, config.stages))
    values["options"] = {
        owner: {key: getattr(options, key, None) for key in given}
        for owner, given in config.options.items()
        if (options := built.get(owner))
    }
    logs_folder = session.folder / session.path(config.output_dir)
    values["working_folder"] = relative(session.folder, logs_folder)
    return StoredConfig(**session.storable(values))
