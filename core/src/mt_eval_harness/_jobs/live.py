"""A log as it stands: under today's scoring rules, and with the ratings that there are now."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.log_terms import is_local
from mt_eval_harness._jobs.rescore import (
    conventions_of,
    live_metrics,
    rescore,
    scoring_builder,
)
from mt_eval_harness._log.convert import to_dict, unstructure
from mt_eval_harness._log.heads import Head
from mt_eval_harness._log.model import SCORING_RULES, RunLog, RunWarning, Scored
from mt_eval_harness._log.store import integrity, is_as_written
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.plain_warnings import WARNINGS
from mt_eval_harness._scoring.scorer import score
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import repeat_key, visible

OF_A_DECISION = "deciding-metric"
"""The code of a warning that joins a verdict."""


@attrs.frozen
class Found:
    """What the live metrics have found for one run."""

    options: dict[str, Mapping[str, Any]] = attrs.Factory(dict)
    doubts: list[str] = attrs.Factory(list)


def find(session: Session, runs: Sequence[Head | RunLog]) -> list[Found]:
    """The runs are asked about together, so that they are all judged by the same ratings."""
    found = [Found() for _ in runs]
    heads = [unstructure(run) if isinstance(run, Head) else run.stored for run in runs]
    for key, traits in live_metrics(session).items():
        for own, answer in zip(found, traits.find(heads) if traits.find else (), strict=True):
            if answer:
                own.options[key] = answer["options"]
                own.doubts.extend(answer.get("caveats", ()))
    return found


def as_they_stand(session: Session, logs: Sequence[RunLog]) -> list[RunLog]:
    pairs = zip(logs, find(session, logs), strict=True)
    return [with_live(session, by_todays_rules(session, log), found) for log, found in pairs]


def by_todays_rules(session: Session, log: RunLog) -> RunLog:
    """It is scored again only if that changes something."""
    if not (log.scoring.metrics and is_as_written(log) and _is_outdated(session, log)):
        return log
    try:
        report = rescore_offline(session, log)
    except InputError as error:
        raise InputError(
            f"{log.name} was scored under older rules, and cannot be scored again as it is: {error}"
        ) from None
    return attrs.evolve(
        report, config=log.config, fingerprint=log.fingerprint, resources=log.resources
    )


def _is_outdated(session: Session, log: RunLog) -> bool:
    if log.scoring.rules == SCORING_RULES and not log.imported:
        return False
    entries = log.entries
    texts = (text for entry in entries for text in (entry.predicted, *entry.references))
    if log.config.normalize and conventions_of(session, log) != tuple(log.corpus.conventions):
        return True
    return log.scoring.rules < SCORING_RULES and (
        (log.config.normalize and any(visible(text) != text for text in texts))
        or len({repeat_key(entry.source, entry.references) for entry in entries}) < len(entries)
    )


def rescore_offline(session: Session, log: RunLog, **changes: Any) -> RunLog:
    """A metric outside the composite that cannot be computed here keeps its figures."""
    report = rescore(session, log, offline=True, **changes)
    lost = [key for key in log.scoring.metrics if key not in (*report.scoring.metrics, *WEIGHTS)]
    return with_metrics(report, _dated(session, log), lost, _of_decisions(log))


def with_live(session: Session, log: RunLog, found: Found, earlier: RunLog | None = None) -> RunLog:
    """With the live metrics as they are now; or, where nothing was found, as `earlier` has them.

    By default that is the log itself. They then say how old they are.
    """
    if found.options:
        changes = {"metrics": list(found.options), "options": found.options}
        builder = scoring_builder(session, log, False, changes)
        metrics = MetricSet(builder, (), is_local(log), offline=True)
        now = score(metrics, log.entries)
        said = [w for w in metrics.warnings.items if w.code not in (*WARNINGS, "metric-missing")]
        said += [RunWarning(OF_A_DECISION, doubt) for doubt in dict.fromkeys(found.doubts)]
        return with_metrics(log, now, list(found.options), said)
    earlier = earlier or log
    kept = [key for key in live_metrics(session) if key in earlier.scoring.metrics]
    if not kept or not is_as_written(earlier):
        return log
    earlier = _dated(session, earlier)
    message = (
        f"The ratings are those of {earlier.details[kept[0]]['date']}. Their review is not at "
        "hand, and may have gained or lost some since."
    )
    said = [*_of_decisions(earlier), RunWarning(OF_A_DECISION, message)]
    return with_metrics(log, earlier, kept, said)


def _dated(session: Session, log: RunLog) -> RunLog:
    """With the day on which each live metric was read, which scoring it again must not lose."""
    keys, day = live_metrics(session).keys() & log.scoring.metrics, log.scoring.at[:10]
    dated = {key: {"date": day} | log.details.get(key, {}) for key in keys}
    return attrs.evolve(log, details=log.details | dated)


def _of_decisions(log: RunLog) -> list[RunWarning]:
    return [warning for warning in log.warnings if warning.code == OF_A_DECISION]


def with_metrics(
    log: RunLog, source: Scored, keys: Sequence[str], warnings: Sequence[RunWarning]
) -> RunLog:
    """With those metrics as the source has them, and their warnings. None is in the composite."""
    if not keys:
        return log

    def taken(own: Mapping[str, Any], theirs: Mapping[str, Any]) -> Any:
        kept = {key: value for key, value in own.items() if key not in keys}
        return kept | {key: theirs[key] for key in keys if key in theirs}

    def parts(own: Any, theirs: Any, *names: str) -> dict[str, Any]:
        return {name: taken(getattr(own, name), getattr(theirs, name)) for name in names}

    codes = {OF_A_DECISION, *(warning.code for warning in warnings)}
    scoring = attrs.evolve(
        log.scoring,
        metrics=taken(log.scoring.metrics, source.scoring.metrics),
        warnings=sorted({*log.scoring.warnings, *(warning.code for warning in warnings)}),
    )
    return attrs.evolve(
        log,
        **parts(log, source, "scores", "missing", "signatures", "intervals", "details"),
        scoring=scoring,
        warnings=[*(w for w in log.warnings if w.code not in codes), *dict.fromkeys(warnings)],
        entries=[
            attrs.evolve(own, **parts(own, theirs, "scores", "rows", "details"))
            for own, theirs in zip(log.entries, source.entries, strict=True)
        ],
    )


def as_dicts(session: Session, logs: Sequence[RunLog]) -> list[dict[str, Any]]:
    """As they stand, for a plugin. What was sealed is sealed again; no file changes."""
    found = []
    for log, now in zip(logs, as_they_stand(session, logs), strict=True):
        data = dict(log.stored)
        is_changed = now is not log or log.status != data["status"]
        if is_changed and is_as_written(log):
            data = to_dict(now)
            data |= {"integrity": integrity(data), "log_path": log.name}
        found.append(data)
    return found
