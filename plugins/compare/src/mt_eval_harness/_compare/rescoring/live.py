"""A log with the ratings that there are now."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._compare.rescoring.rescore import live_metrics, rescore, scoring_inputs
from mt_eval_harness._log.model import Head, LogEntry, RunLog, RunWarning, Scored
from mt_eval_harness._log.sources import is_local
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import score
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.files import read_toml

WARNINGS: dict[str, str] = read_toml(Path(__file__).parents[1] / "warnings.toml")
OF_A_DECISION = "deciding-metric"
"""The code of a warning that joins a verdict."""


@attrs.frozen
class Found:
    """What the live metrics have found for one run."""

    options: dict[str, Mapping[str, Any]] = attrs.Factory(dict)
    doubts: list[str] = attrs.Factory(list)


def find(session: Session, runs: Sequence[Head]) -> list[Found]:
    """The runs are asked about together, so that they are all judged by the same ratings."""
    found = [Found() for _ in runs]
    for key, traits in live_metrics(session).items():
        for own, answer in zip(found, traits.find(runs) if traits.find else (), strict=True):
            if answer:
                own.options[key] = answer["options"]
                own.doubts.extend(answer.get("caveats", ()))
    return found


def rescore_offline(session: Session, log: RunLog, **changes: Any) -> RunLog:
    """A metric outside the composite that cannot be computed here keeps its figures."""
    report = rescore(session, log, offline=True, **changes)
    lost = [key for key in log.scoring.metrics if key not in (*report.scoring.metrics, *WEIGHTS)]
    return with_metrics(report, _dated(session, log), log.entries, lost, _of_decisions(log))


def with_live(session: Session, log: RunLog, found: Found, earlier: RunLog | None = None) -> RunLog:
    """With the live metrics as they are now; or, where nothing was found, as `earlier` has them.

    By default that is the log itself. They then say how old they are.
    """
    if found.options:
        changes = {"metrics": list(found.options), "options": found.options}
        inputs = scoring_inputs(session, log, False, changes)
        metrics = MetricSet(inputs, (), is_local(log), offline=True)
        now, entries = score(metrics, log.entries)
        said = [w for w in metrics.warnings.items if w.code not in (*WARNINGS, "metric-missing")]
        said += [RunWarning(OF_A_DECISION, doubt) for doubt in dict.fromkeys(found.doubts)]
        return with_metrics(log, now, entries, list(found.options), said)
    earlier = earlier or log
    kept = [key for key in live_metrics(session) if key in earlier.scoring.metrics]
    if not kept or not earlier.is_intact:
        return log
    earlier = _dated(session, earlier)
    message = (
        f"The ratings are those of {earlier.details[kept[0]]['date']}. Their review is not at "
        "hand, and may have gained or lost some since."
    )
    said = [*_of_decisions(earlier), RunWarning(OF_A_DECISION, message)]
    return with_metrics(log, earlier, earlier.entries, kept, said)


def _dated(session: Session, log: RunLog) -> RunLog:
    """With the day on which each live metric was read, which scoring it again must not lose."""
    keys, day = live_metrics(session).keys() & log.scoring.metrics, log.scoring.at[:10]
    dated = {key: {"date": day} | log.details.get(key, {}) for key in keys}
    return attrs.evolve(log, details=log.details | dated)


def _of_decisions(log: RunLog) -> list[RunWarning]:
    return [warning for warning in log.warnings if warning.code == OF_A_DECISION]


def with_metrics(
    log: RunLog,
    source: Scored,
    entries: Sequence[LogEntry],
    keys: Sequence[str],
    warnings: Sequence[RunWarning],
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
            attrs.evolve(
                own, **parts(own, theirs, "scores", "rows", "details", "reference_details")
            )
            for own, theirs in zip(log.entries, entries, strict=True)
        ],
    )
